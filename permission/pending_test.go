package permission

import (
	"strings"
	"testing"
)

func TestPendingCallsAreBoundedInSize(t *testing.T) {
	m := NewManager(Options{})
	defer m.Close()
	for i, size := range []int{maxPendingBytes - 1, 1, 1} {
		w := newWaiter(Request{}, nil)
		w.Prompt = strings.Repeat("x", size)
		if refusal, admitted := m.admit(w, Request{}); admitted != (i < 2) || (!admitted && !strings.Contains(refusal.Reason, "64 MiB")) {
			t.Errorf("request %d: admitted is %v, with %+v", i, admitted, refusal)
		}
	}
}
