package main

import "testing"

func TestInertCell(t *testing.T) {
	for text, want := range map[string]string{
		"":                "",
		"ls -l; cd a=b":   "ls -l; cd a=b",
		"=1+1":            "'=1+1",
		"+1":              "'+1",
		"-1":              "'-1",
		" @SUM(A1)":       "' @SUM(A1)",
		"＝1+1":            "'＝1+1",
		"\t=1\r\n=2":      `\t=1\r\n=2`,
		`echo a;=1;"=2"`:  `echo a;'=1;'"=2"`,
		"\u202e\x1b[2Jls": `\u202e\x1b[2Jls`,
	} {
		if got := inertCell(text); got != want {
			t.Errorf("inertCell(%q) = %q, want %q", text, got, want)
		}
	}
}
