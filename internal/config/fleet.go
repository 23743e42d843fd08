package config

// Fleet is the [fleet] section.
type Fleet struct{}

func (*Fleet) settle(*checker) {}
