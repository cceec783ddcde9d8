package profile

func (l *loader) thresholds() {}
