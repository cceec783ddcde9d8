package report

import "github.com/podstorm/podstorm/internal/result"

func capacityAnswers(*result.Folder, []result.Setting) []answer { return nil }
