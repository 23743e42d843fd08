package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/elfhost/elfhost/internal/text/stablejson"
)

// ListSettings spells a config as sorted lines such as `firewall.deny = "*.kdbx"`, one for each
// value and each item of a list. Two configs that differ only in layout give the same lines.
func ListSettings(text string) ([]string, error) {
	var tables map[string]any
	if err := toml.Unmarshal([]byte(text), &tables); err != nil {
		return nil, explain(err, []byte(text))
	}
	lines := appendSettings(nil, "", tables)
	slices.Sort(lines)
	return slices.Compact(lines), nil
}

func appendSettings(lines []string, key string, value any) []string {
	items := []any{value}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			lines = appendSettings(lines, key+"."+name, member)
		}
		return lines
	case []any:
		if len(value) > 0 || key != ".guardian.lift" { // That list says something when it is empty.
			items = value
		}
	}
	for _, item := range items {
		var spelled strings.Builder
		if stablejson.WriteLine(&spelled, item) != nil { // JSON has no inf or nan.
			_, _ = fmt.Fprint(&spelled, item)
		}
		lines = append(lines, key[1:]+" = "+strings.TrimSpace(spelled.String()))
	}
	return lines
}
