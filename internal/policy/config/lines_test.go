package config

import (
	"maps"
	"testing"
)

func TestTheUnstableParserStillGivesLines(t *testing.T) {
	text := []byte("# comment\nfirewall.Deny = [\n'a']\n\n[rules]\n\"git.push\" = '90'\n[[programs]]\nname = 'a'\n[[programs]]\nname = 90\n")
	want := map[string]int{
		"firewall": 2, "firewall.deny": 2, "rules": 5, "rules.git.push": 6,
		"programs": 7, "programs.0": 7, "programs.0.name": 8, "programs.1": 9, "programs.1.name": 10,
	}
	if got := keyLines(text); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := valueLine(text, "90"); got != 10 {
		t.Errorf("the bare value is on line %d, want 10", got)
	}
}
