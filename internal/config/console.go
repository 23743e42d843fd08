package config

// Console is the [console] section.
type Console struct{}

func (*Console) settle(*checker) {}
