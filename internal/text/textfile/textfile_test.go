package textfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/text/textfile"
)

func TestLines(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"clean":            {"a\nb\n", []string{"1:a", "2:b"}},
		"CRLF and blanks":  {"a\r\n\r\n \nb", []string{"1:a", "4:b"}},
		"UTF-8 mark":       {"\xef\xbb\xbfa\n", []string{"1:a"}},
		"UTF-16":           {"\xff\xfea\x00\r\x00\n\x00b\x00", []string{"1:a", "2:b"}},
		"at the limit":     {"12345\nb\n", []string{"1:12345", "2:b"}},
		"beyond the limit": {strings.Repeat("x", 9000) + "\nb\n", []string{"1:the line is longer than 5 bytes", "2:b"}},
	} {
		var got []string
		for line, err := range textfile.Lines(strings.NewReader(c.text), 5) {
			if err != nil {
				line.Text = []byte(err.Error())
			}
			got = append(got, fmt.Sprintf("%d:%s", line.Number, line.Text))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestReadHasALimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	if text, err := textfile.Read(path, 5); err != nil || string(text) != "12345" {
		t.Errorf("at the limit: %q, %v", text, err)
	}
	if _, err := textfile.Read(path, 4); err == nil {
		t.Error("read beyond the limit")
	}
}
