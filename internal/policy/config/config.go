// Package config reads config.toml. Each of the larger sections has its own file.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy/ruleset"
)

// MaxBytes bounds the file.
const MaxBytes = 1 << 20

// Config is a checked config.toml. The zero value of every setting is its default.
type Config struct {
	Firewall   Firewall   `toml:"firewall"`
	RuleTable  ruleTable  `toml:"rules"`
	Allow      Exceptions `toml:"allow"`
	Plugins    Plugins    `toml:"plugins"`
	Programs   Programs   `toml:"programs"`
	Commands   Commands   `toml:"commands"`
	Tools      Tools      `toml:"tools"`
	Trust      Trust      `toml:"trust"`
	Guardian   Guardian   `toml:"guardian"`
	Permission Permission `toml:"permission"`
	Audit      Audit      `toml:"audit"`
	Undo       Undo       `toml:"undo"`
	Server     Server     `toml:"server"`
	Console    Console    `toml:"console"`
	Chat       Chat       `toml:"chat"`
	Inbound    Inbound    `toml:"inbound"`
	Fleet      Fleet      `toml:"fleet"`

	// Grades holds the operator's grade for each rule named under [rules].
	Grades map[string]Grade `toml:"-"`
	// RuleSets holds the rules that no plugin judges: the [[commands]], and some path patterns.
	RuleSets []*ruleset.Set `toml:"-"`
	// Warnings lists the settings that load, and probably do not do what was meant.
	Warnings []error `toml:"-"`
	// KeyFiles lists the files that hold secrets, which agents may not touch.
	KeyFiles []string `toml:"-"`
	// Floors and Local are what [Config.Under] made this config from. Any other has neither.
	Floors []Floor `toml:"-"`
	Local  *Config `toml:"-"`
	// Text is the file that this came from.
	Text []byte `toml:"-"`
}

// Options says how to read what a config refers to.
type Options struct {
	// Dir is where relative file names start.
	Dir state.Dir
	// Home is what "~" stands for.
	Home string
	// Secrets says to read keys and tokens. The firewall alone needs none.
	Secrets bool

	// source names the file in findings, if it is not config.toml.
	source string
}

// A section checks its values and fills in what follows from them.
type section interface{ validate(*checker) }

// Parse reads the text of a config.toml. Every error names its line.
func Parse(text []byte, options Options) (*Config, error) {
	c := &Config{Text: text, Grades: map[string]Grade{}}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c); err != nil {
		return nil, explain(err, text)
	}
	check := &checker{Options: options, config: c}
	var tables map[string]any
	_ = toml.Unmarshal(text, &tables) // It has just been decoded.
	check.spelling("", tables, reflect.TypeFor[Config]())
	for _, s := range []section{
		&c.Firewall, c.RuleTable, c.Allow, c.Plugins, c.Programs, &c.Trust, &c.Guardian, &c.Permission,
		&c.Server, &c.Console, &c.Chat, &c.Inbound, &c.Fleet, &c.Audit.OTLP, c.Commands,
	} {
		s.validate(check)
	}
	if err := errors.Join(check.faults...); err != nil {
		return nil, err
	}
	return c, nil
}

func explain(err error, text []byte) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		faults := make([]error, len(unknown.Errors))
		for i, fault := range unknown.Errors {
			line, _ := fault.Position()
			faults[i] = fmt.Errorf("line %d: unknown key %q", line, strings.Join(fault.Key(), "."))
		}
		return errors.Join(faults...)
	}
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return fmt.Errorf("line %d: %s%s", line, strings.TrimPrefix(fault.Error(), "toml: "), likelyCause(text, line, fault.Error()))
	}
	// The decoder gives no position for a bare number where a unit is wanted.
	if bad, ok := errors.AsType[badValue](err); ok {
		return fmt.Errorf("line %d: %w", valueLine(text, bad.text), err)
	}
	return err
}
