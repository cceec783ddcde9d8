package report

import "github.com/podstorm/podstorm/internal/result"

func qualityTables([]result.Setting) []table { return nil }
