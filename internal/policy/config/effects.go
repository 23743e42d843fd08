package config

import (
	"fmt"
	"strings"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Programs holds the [[programs]] rows, which add to the program table.
type Programs []sdk.Program

func (p Programs) validate(c *checker) {
	ops := program.AddedOps
	for i, row := range p {
		key := fmt.Sprint("programs.", i)
		if strings.TrimSpace(row.Name) == "" {
			c.fail(key+".name", "name the program")
		}
		oneOf(c, key+".operands", row.Operands, ops...)
		oneOf(c, key+".last", row.Last, ops...)
		for flag, op := range row.Flags {
			oneOf(c, key+".flags."+flag, op, ops...)
		}
	}
}

// Tools holds the [tools.NAME] sections.
type Tools map[string]Tool

// Tool says what a tool does that elfhost does not know. Each list names arguments.
type Tool struct {
	// Safe exempts the tool from confirmation, and from the guardian unless that is strict.
	Safe bool `toml:"safe"`
	effects.Tool
}
