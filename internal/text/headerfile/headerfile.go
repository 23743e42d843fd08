// Package headerfile reads HTTP headers from files, which keeps tokens off command lines and out of config.toml.
package headerfile

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

const maxBytes = 64 << 10

var headerLine = lazy.Regexp(`^([\w.-]+):[ \t]*([^\x00-\x1f\x7f]+)$`)

// AddTo adds a file's lines of the form "Name: value" to headers. It skips blank lines and those
// that start with #. Its errors quote nothing from the file.
func AddTo(headers http.Header, file string) error {
	text, err := textfile.Read(file, maxBytes)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		match := headerLine().FindStringSubmatch(line)
		if match == nil {
			return fmt.Errorf("line %d of %s is not of the form Name: value", i+1, file)
		}
		headers.Add(match[1], match[2])
	}
	return nil
}
