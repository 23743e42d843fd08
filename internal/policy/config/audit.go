package config

// Audit is the [audit] section.
type Audit struct {
	MaxAge  Duration `toml:"max_age"`
	MaxSize Size     `toml:"max_size"`
}
