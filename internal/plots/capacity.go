package plots

func (d *deck) addCapacity() {}
