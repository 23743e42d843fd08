package state

import "testing"

func TestHomeInAccountRecords(t *testing.T) {
	const records = "#old:x:7:7::/old:/bin/sh\n+::::::\nann:x:70:7:Ann:/home/a b:/bin/sh\nbob:*:7:20::0:0:Bob:/Users/bob:/bin/zsh"
	for id, want := range map[string]string{"70": "/home/a b", "7": "/Users/bob", "8": ""} {
		if got := homeIn([]byte(records), id); got != want {
			t.Errorf("user %s: got %q, want %q", id, got, want)
		}
	}
}
