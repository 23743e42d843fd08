package config

import "github.com/elfhost/elfhost/internal/approve/inbound"

// Inbound is the [inbound] section.
type Inbound struct {
	PerMinute *int `toml:"per_minute"`
	Burst     *int `toml:"burst"`
	// Rate is the two, with their defaults.
	Rate inbound.Rate `toml:"-"`
}

func (i *Inbound) settle(c *checker) {
	positive := func(key string, value *int, otherwise int) int {
		if value == nil {
			return otherwise
		}
		if *value < 1 {
			c.fail(key, "use a number above zero")
		}
		return *value
	}
	i.Rate = inbound.Rate{
		PerMinute: positive("inbound.per_minute", i.PerMinute, inbound.DefaultRate.PerMinute),
		Burst:     positive("inbound.burst", i.Burst, inbound.DefaultRate.Burst),
	}
}
