package audit

import (
	"bytes"
	"testing"
)

func TestNextAndExtendWriteTheSameLine(t *testing.T) {
	head := link{"log", 1, "hash"}
	want, _ := head.next(stamped{call(0), epoch})
	if got, _ := head.extend(encodeBody(call(0)), epoch); !bytes.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
