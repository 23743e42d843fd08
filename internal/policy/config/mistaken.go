package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/program"
)

// notCommand reports a path pattern that looks like a command. A path may have spaces, so this is only a
// warning, except where a project's file names a known program.
func (c *checker) notCommand(key, pattern string) {
	words := strings.Fields(pattern)
	if len(words) < 2 || strings.ContainsAny(words[0], `/\`) {
		return
	}
	table, _ := program.NewTable(nil) // The built-in rows always compile.
	_, known := table.Lookup(words[0], false)
	hasFlag := slices.ContainsFunc(words, func(word string) bool { return len(word) > 1 && word[0] == '-' })
	onlyWords := strings.Trim(pattern, "abcdefghijklmnopqrstuvwxyz- *") == ""
	const message = "%.200q is taken for a path, and stops no command; write a command as a [[commands]] rule, or start a path with **/"
	switch {
	case !hasFlag && (strings.HasSuffix(pattern, "/") || !known && !onlyWords):
	case known && c.source == ProjectFile:
		c.fail(key, message, pattern)
	case len(c.config.Warnings) < maxFaults:
		c.config.Warnings = append(c.config.Warnings, fmt.Errorf("%s: %w", cmp.Or(c.source, LocalSource), c.config.Errorf(key, message, pattern)))
	}
}
