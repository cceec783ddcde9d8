package descheduler

// mostFruitless is how many rounds of evictions in a row may fail to level a spread.
const mostFruitless = 3

// stamina ends the evictions for a spread whose successors do not go where the plan expects, as under another scheduler.
type stamina struct {
	// best is the least unevenness so far, and fruitless counts the rounds of evictions since.
	best, fruitless int
	// left is the unevenness at which it gave up, or 0.
	left int
}

// unevenness falls with every move to an emptier domain, even one that does not yet lower the skew.
func (s *spread) unevenness() (squares int) {
	for _, count := range s.counts {
		squares += count * count
	}
	return squares
}

// allows is asked when a repair is planned, with no successor on its way. Once it has given up, only a change from outside renews it.
func (s *stamina) allows(unevenness int) bool {
	if s.best == 0 || unevenness < s.best && s.left == 0 || s.left != 0 && unevenness != s.left {
		*s = stamina{best: unevenness}
	}
	if s.fruitless >= mostFruitless {
		s.left = unevenness
	}
	return s.left == 0
}
