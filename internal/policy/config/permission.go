package config

import "github.com/elfhost/elfhost/permission"

// Permission is the [permission] section.
type Permission struct {
	// Mode, if set, is the loosest that a request can have, and puts elfhost in charge of agents' prompts.
	Mode    permission.Mode `toml:"mode"`
	Timeout Duration        `toml:"timeout"`
}

func (p *Permission) settle(c *checker) {
	if _, err := permission.ParseMode(string(p.Mode)); err != nil {
		c.fail("permission.mode", "%v", err)
	}
}
