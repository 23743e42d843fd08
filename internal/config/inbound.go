package config

// Inbound is the [inbound] section.
type Inbound struct{}

func (*Inbound) settle(*checker) {}
