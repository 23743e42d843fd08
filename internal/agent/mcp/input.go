package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"

	"github.com/elfhost/elfhost/internal/text/strictjson"
)

// maxOutline bounds what is kept of a line that is too long.
const maxOutline = 4 << 10

var errTooLong = fmt.Errorf("the line is longer than %d MiB", strictjson.MaxBytes>>20)

// readLine returns the client's next line, trimmed. Of one that is too long it returns the outline
// and errTooLong: the ID, which the refusal needs, may stand at either end.
func readLine(reader *bufio.Reader) ([]byte, error) {
	var line []byte
	var long *outline
	for {
		part, err := reader.ReadSlice('\n')
		part = bytes.TrimSuffix(part, []byte("\n"))
		if long == nil && len(line)+len(part) > strictjson.MaxBytes {
			long = &outline{}
			long.add(line)
		}
		if long == nil {
			line = append(line, part...)
		} else {
			long.add(part)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case long != nil:
			return long.text, errTooLong
		case len(line) == 0:
			return nil, err
		default:
			return bytes.TrimSpace(line), nil // An error comes again with the next read.
		}
	}
}

// outline is a JSON object with the objects and arrays in it left empty. A JSON decoder would
// hold each string whole, however long.
type outline struct {
	text            []byte
	depth           int
	quoted, escaped bool
}

func (o *outline) add(part []byte) {
	for _, c := range part {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.quoted:
			o.quoted, o.escaped = c != '"', c == '\\'
		case c == '"':
			o.quoted = true
		case c == '{' || c == '[':
			o.depth++
		case c == '}' || c == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < maxOutline {
			o.text = append(o.text, c)
		}
	}
}
