package metric

import "github.com/podstorm/podstorm/internal/result"

var traffic = []Metric{
	calls("crossZoneShare", "modelled calls that cross zones", func(p result.Paths) float64 { return p.CrossZone }),
	calls("crossNodeShare", "modelled calls that leave their node", func(p result.Paths) float64 { return min(1, p.SameZone+p.CrossZone) }),
	calls("noEndpointShare", "modelled calls without an endpoint", func(p result.Paths) float64 { return p.NoEndpoint }),
}

func calls(name, label string, share func(result.Paths) float64) Metric {
	value := func(c result.Cell) (float64, bool) {
		if c.Traffic == nil || !c.Traffic.Called() {
			return 0, false
		}
		return share(c.Traffic.Paths), true
	}
	return Metric{Name: name, Label: label, Kind: Quality, Unit: Share, value: value, combined: meanOfRepeats(value)}
}
