package report

import "github.com/podstorm/podstorm/internal/result"

func bottleneckTables([]result.Setting) []table { return nil }
