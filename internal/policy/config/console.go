package config

// Console is the [console] section.
type Console struct {
	// Port is a fixed port on 127.0.0.1. Without one, a free port is opened when a login link is first wanted.
	Port int `toml:"port"`
}

func (s *Console) settle(c *checker) {
	if s.Port != 0 && (s.Port < 1024 || s.Port > 65535) {
		c.fail("console.port", "use a port from 1024 to 65535, or leave it out for a free one")
	}
}
