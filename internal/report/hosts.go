package report

import "github.com/podstorm/podstorm/internal/result"

func hostNotes(result.Setting) []string { return nil }

func hostsTable(result.Setting) table { return table{} }
