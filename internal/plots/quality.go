package plots

func (d *deck) addQuality() {}
