package profile

import "github.com/podstorm/podstorm/internal/answers/gate"

// thresholds checks only their form: flags may change the sweep, so the gate decides which cells they find.
func (l *loader) thresholds() {
	at := l.root.Key("thresholds")
	if !fewEntries(at, len(l.Thresholds)) {
		return
	}
	for i, text := range l.Thresholds {
		if _, err := gate.Parse(text); err != nil {
			at.Index(i).Problemf("%v", err)
		}
	}
}
