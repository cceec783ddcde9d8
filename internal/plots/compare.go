package plots

func (d *deck) addComparison() {}
