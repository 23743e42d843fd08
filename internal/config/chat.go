package config

// Chat is the [chat] section.
type Chat struct{}

func (*Chat) settle(*checker) {}
