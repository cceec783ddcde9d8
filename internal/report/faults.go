package report

import "github.com/podstorm/podstorm/internal/result"

func faultNotes(result.Setting) []string { return nil }

func faultsTable(result.Setting) table { return table{} }
