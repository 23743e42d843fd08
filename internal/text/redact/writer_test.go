package redact_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/text/redact"
)

func TestWriterMasksAnEntry(t *testing.T) {
	var out strings.Builder
	entry := "saw ghp_" + strings.Repeat("Zq9", 12) + "\n"
	if n, err := (redact.Writer{To: &out}).Write([]byte(entry)); err != nil || n != len(entry) || out.String() != "saw ghp_[masked]\n" {
		t.Errorf("got %q, %d, %v", out.String(), n, err)
	}
}
