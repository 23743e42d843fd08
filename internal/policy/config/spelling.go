package config

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

const backslashHint = `between double quotes a backslash starts an escape, so write a Windows path as 'C:\like\this'`

// spelling refuses keys in another letter case. The decoder would take them, and let `Deny = []`
// silently replace `deny = [...]`.
func (c *checker) spelling(prefix string, value any, as reflect.Type) {
	if as.Kind() == reflect.Pointer {
		as = as.Elem()
	}
	if list, _ := value.([]any); as.Kind() == reflect.Slice {
		for i, item := range list {
			c.spelling(fmt.Sprint(prefix, i, "."), item, as.Elem())
		}
	}
	table, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(table)) {
		switch as.Kind() {
		case reflect.Map:
			c.spelling(prefix+key+".", table[key], as.Elem())
		case reflect.Struct:
			for _, field := range reflect.VisibleFields(as) {
				if name := cmp.Or(field.Tag.Get("toml"), strings.ToLower(field.Name)); name == key {
					c.spelling(prefix+key+".", table[key], field.Type)
				} else if strings.EqualFold(name, key) {
					c.fail(prefix+key, "the key must be spelled %q", name)
				}
			}
		}
	}
}

// likelyCause explains a syntax error on a line by the ways in which editors and people mangle TOML.
func likelyCause(text []byte, number int, fault string) string {
	lines := bytes.Split(text, []byte("\n"))
	line := string(bytes.TrimSuffix(lines[min(max(number, 1), len(lines))-1], []byte("\r")))
	for _, cause := range []struct {
		applies bool
		hint    string
	}{
		{!utf8.ValidString(line) || strings.Contains(line, "\x00"), "save the file as UTF-8"},
		{strings.Contains(line, "\r"), "end lines with LF or CRLF"},
		{strings.Contains(fault, "escape"), backslashHint},
		{strings.ContainsAny(line, "“”„‘’«»"), `replace the typographic quotes with plain ones (")`},
		{strings.ContainsAny(line, "\u00a0\u202f\u3000\u200b\ufeff"), "replace the no-break or invisible space with a plain one"},
		{strings.Contains(fault, "of type []"), `write a list: ["like", "this"]`},
		{strings.Contains(fault, "at start of value"), "put text in quotes, and write true and false in lower case"},
	} {
		if cause.applies {
			return "; " + cause.hint
		}
	}
	return ""
}
