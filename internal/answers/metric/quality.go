package metric

import "github.com/podstorm/podstorm/internal/result"

var quality = []Metric{
	placement("scoreLost", "score lost", Share, choices(func(c *result.Choices) (float64, bool) { return c.ScoreLostShare, true })),
	placement("scoreLostPoints", "points of score lost", Count, choices(func(c *result.Choices) (float64, bool) { return c.ScoreLost, true })),
	placement("bestNodeShare", "pods on a best node", Share, choices(func(c *result.Choices) (float64, bool) { return c.BestNodeShare, true })).higherIsBetter(),
	placement("preferencesMissed", "soft preferences missed", Share, choices((*result.Choices).MissedShare)),
	placement("nodesUsed", "nodes used", Count, func(q *result.Quality) (float64, bool) { return q.NodesUsed, true }).eitherWay(),
	placement("cpuSpread", "the spread of CPU utilisation", Share, spread(result.CPU)).eitherWay(),
	placement("memorySpread", "the spread of memory utilisation", Share, spread(result.Memory)).eitherWay(),
	placement("strandedCpu", "stranded CPU", Share, stranded(result.CPU)),
	placement("strandedMemory", "stranded memory", Share, stranded(result.Memory)),
	placement("strandedGpu", "stranded GPUs", Share, stranded(result.GPU)),
	placement("zoneSkew", "zone skew", Count, func(q *result.Quality) (float64, bool) {
		zone, _ := q.WorstSkew()
		return optional(zone)
	}),
	placement("hostSkew", "host skew", Count, func(q *result.Quality) (float64, bool) {
		_, host := q.WorstSkew()
		return optional(host)
	}),
}

type qualityFigure func(*result.Quality) (float64, bool)

func placement(name, label string, unit Unit, figure qualityFigure) Metric {
	read := func(q *result.Quality) (float64, bool) {
		if q == nil {
			return 0, false
		}
		return figure(q)
	}
	return Metric{Name: name, Label: label, Kind: Quality, Unit: unit,
		value:    func(c result.Cell) (float64, bool) { return read(c.Quality) },
		combined: func(s result.Setting) (float64, bool) { return read(s.Quality()) }}
}

func (m Metric) higherIsBetter() Metric {
	m.HigherIsBetter = true
	return m
}

func (m Metric) eitherWay() Metric {
	m.EitherWay = true
	return m
}

func choices(figure func(*result.Choices) (float64, bool)) qualityFigure {
	return func(q *result.Quality) (float64, bool) {
		if q.Choices == nil {
			return 0, false
		}
		return figure(q.Choices)
	}
}

func spread(resource string) qualityFigure {
	return func(q *result.Quality) (float64, bool) {
		use, known := q.Resource(resource)
		return use.Spread, known
	}
}

func stranded(resource string) qualityFigure {
	return func(q *result.Quality) (float64, bool) {
		use, known := q.Resource(resource)
		return use.Stranded, known
	}
}
