package config

import (
	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Guardian is the [guardian] section.
type Guardian struct {
	Mode    guardian.Mode `toml:"mode"`
	BaseURL string        `toml:"base_url"`
	Model   string        `toml:"model"`
	KeyFile string        `toml:"api_key_file"`
	KeyEnv  string        `toml:"api_key_env"`
	OnBlock sdk.Verdict   `toml:"on_block"`
	Timeout Duration      `toml:"timeout"`
	// Settings is the section as the guardian takes it.
	Settings guardian.Config `toml:"-"`
}

func (g *Guardian) settle(c *checker) {
	oneOf(c, "guardian.mode", g.Mode, guardian.Off, guardian.Monitor, guardian.Guard, guardian.Strict)
	oneOf(c, "guardian.on_block", g.OnBlock, sdk.Deny, sdk.Ask)
	g.Settings = guardian.Config{
		Mode: g.Mode, BaseURL: g.BaseURL, Model: g.Model, OnBlock: g.OnBlock, Timeout: g.Timeout.Duration,
		APIKey: c.secret("guardian.api_key", &g.KeyFile, g.KeyEnv),
	}
}
