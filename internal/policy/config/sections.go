package config

import (
	"github.com/elfhost/elfhost/internal/approve/inbound"
	"github.com/elfhost/elfhost/permission"
)

// Permission is the [permission] section.
type Permission struct {
	// Mode, if set, is the loosest that a request can have, and puts elfhost in charge of agents' prompts.
	Mode    permission.Mode `toml:"mode"`
	Timeout Duration        `toml:"timeout"`
}

func (p *Permission) validate(c *checker) {
	if _, err := permission.ParseMode(string(p.Mode)); err != nil {
		c.fail("permission.mode", "%v", err)
	}
}

// Audit is the [audit] section.
type Audit struct {
	MaxAge  Duration `toml:"max_age"`
	MaxSize Size     `toml:"max_size"`
	OTLP    OTLP     `toml:"otlp"`
}

// Console is the [console] section.
type Console struct {
	// Port is a fixed port on 127.0.0.1. Without one, a free port is opened when a login link is first wanted.
	Port int `toml:"port"`
}

func (s *Console) validate(c *checker) {
	if s.Port != 0 && (s.Port < 1024 || s.Port > 65535) {
		c.fail("console.port", "use a port from 1024 to 65535, or leave it out for a free one")
	}
}

// Inbound is the [inbound] section.
type Inbound struct {
	PerMinute *int `toml:"per_minute"`
	Burst     *int `toml:"burst"`
	// Rate is the two, with their defaults.
	Rate inbound.Rate `toml:"-"`
}

func (i *Inbound) validate(c *checker) {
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
