// Package textfile reads the text files that users write.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r as UTF-8, going by its byte order mark if it has one.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode is [NewReader] for text that is in memory.
func Decode(raw string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), raw) // What is invalid is replaced.
	return text
}

// Read returns the text of a file of at most limit bytes.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(NewReader(file), int64(limit)+1))
	if err == nil && len(text) > limit {
		return nil, fmt.Errorf("%s is larger than %d bytes", path, limit)
	}
	return text, err
}

// Line is one line that is not blank, without the space around it.
type Line struct {
	Number int
	Text   []byte
}

// Lines yields each line of r that is not blank. A line of more than limit bytes comes with an
// error and no text, and reading goes on; any other error is the last thing yielded.
func Lines(r io.Reader, limit int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		reader := bufio.NewReader(NewReader(r))
		for number := 1; ; number++ {
			text, size, err := readLine(reader, limit)
			line := Line{Number: number}
			if err != nil && !errors.Is(err, io.EOF) {
				yield(line, err)
				return
			}
			if size > limit {
				if !yield(line, fmt.Errorf("the line is longer than %d bytes", limit)) {
					return
				}
			} else if line.Text = bytes.TrimSpace(text); len(line.Text) > 0 && !yield(line, nil) {
				return
			}
			if err != nil {
				return
			}
		}
	}
}

// readLine consumes one line, and stops keeping it once it is past the limit.
func readLine(reader *bufio.Reader, limit int) (text []byte, size int, err error) {
	for {
		part, err := reader.ReadSlice('\n')
		if size += len(bytes.TrimSuffix(part, []byte("\n"))); size <= limit {
			text = append(text, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return text, size, err
		}
	}
}
