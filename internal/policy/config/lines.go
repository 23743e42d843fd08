package config

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/elfhost/elfhost/internal/text/redact"
)

// This file alone uses go-toml's unstable package, whose API may change in any release. The stable
// decoder gives a position only for its own errors, and ours need lines too.
// TestTheUnstableParserStillGivesLines fails when an upgrade changes what it reports.

// Errorf reports a fault in a setting, with the line that holds it or the table around it.
func (c *Config) Errorf(key, format string, args ...any) error {
	// People paste a token where the name of its file or variable belongs.
	fault := fmt.Errorf("%s: %s", key, redact.Text(fmt.Sprintf(format, args...)))
	lines := keyLines(c.Text)
	for ; key != ""; key = key[:max(0, strings.LastIndex(key, "."))] {
		if line, ok := lines[strings.ToLower(key)]; ok {
			return fmt.Errorf("line %d: %w", line, fault)
		}
	}
	return fault
}

// keyLines maps each dotted key of a valid document to the line where it first stands.
func keyLines(text []byte) map[string]int {
	lines, items, table := map[string]int{}, map[string]int{}, ""
	line, counted := 1, uint32(0) // The parser would count from the start for each key.
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		node, key := parser.Expression(), ""
		if node.Kind == unstable.KeyValue {
			key = table
		}
		for parts := node.Key(); parts.Next() && len(key) <= maxKeyBytes; {
			key = strings.TrimPrefix(key+"."+strings.ToLower(string(parts.Node().Data)), ".")
			if at := parts.Node().Raw.Offset; at > counted {
				line, counted = line+bytes.Count(text[counted:at], []byte("\n")), at
			}
			if lines[key] == 0 {
				lines[key] = line
			}
		}
		switch node.Kind {
		case unstable.Table:
			table = key
		case unstable.ArrayTable:
			table = key + "." + strconv.Itoa(items[key])
			items[key]++
			lines[table] = line
		}
	}
	return lines
}

// valueLine returns the first line that sets a key to this bare value.
func valueLine(text []byte, value string) int {
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue && node.Value().Kind != unstable.String && string(node.Value().Data) == value {
			return parser.Shape(node.Value().Raw).Start.Line
		}
	}
	return 1
}
