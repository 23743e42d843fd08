package config

import (
	"strings"

	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Guardian is the [guardian] section. [guardian.Config] explains the settings.
type Guardian struct {
	Mode        guardian.Mode `toml:"mode"`
	MessageMode guardian.Mode `toml:"message_mode"`
	OnBlock     sdk.Verdict   `toml:"on_block"`
	Lift        []string      `toml:"lift"`

	BaseURL string   `toml:"base_url"`
	Model   string   `toml:"model"`
	KeyFile string   `toml:"api_key_file"`
	KeyEnv  string   `toml:"api_key_env"`
	Timeout Duration `toml:"timeout"`

	Prompt        string `toml:"prompt"`
	MessagePrompt string `toml:"message_prompt"`
	Deflection    string `toml:"deflection"`

	PartBytes       int    `toml:"part_bytes"`
	MaxParts        int    `toml:"max_parts"`
	MaxTokens       int    `toml:"max_tokens"`
	MaxTokensField  string `toml:"max_tokens_field"`
	ResponseFormat  string `toml:"response_format"`
	ReasoningEffort string `toml:"reasoning_effort"`
	DisableThinking bool   `toml:"disable_thinking"`

	// Settings is the section as the guardian takes it.
	Settings guardian.Config `toml:"-"`
}

func (g *Guardian) validate(c *checker) {
	g.Settings = guardian.Config{
		Mode: g.Mode, MessageMode: g.MessageMode, OnBlock: g.OnBlock, Lift: g.Lift,
		BaseURL: g.BaseURL, Model: g.Model, APIKey: c.secret("guardian.api_key", &g.KeyFile, g.KeyEnv), Timeout: g.Timeout.Duration,
		Prompt: g.Prompt, MessagePrompt: g.MessagePrompt, Deflection: g.Deflection,
		PartBytes: g.PartBytes, MaxParts: g.MaxParts, MaxTokens: g.MaxTokens, MaxTokensField: g.MaxTokensField,
		ResponseFormat: g.ResponseFormat, ReasoningEffort: g.ReasoningEffort, DisableThinking: g.DisableThinking,
	}
	if _, err := guardian.New(g.Settings); err != nil {
		key, fault, _ := strings.Cut(err.Error(), ": ")
		c.fail("guardian."+key, "%s", fault)
	}
}
