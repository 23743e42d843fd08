package windows

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		`a  "b c"d ""`:    {"a", "b cd", ""},
		`a\\b "c\\" d\"e`: {`a\\b`, `c\`, `d"e`},
		`"a\" b`:          {`a" b`},
		`"a""b" c\`:       {`a"b`, `c\`},
	} {
		if got := Split(line); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
