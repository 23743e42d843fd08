package redact

import "io"

// Writer masks each write by itself, so it suits a logger that writes whole entries.
type Writer struct{ To io.Writer }

func (w Writer) Write(entry []byte) (int, error) {
	if _, err := io.WriteString(w.To, Text(string(entry))); err != nil {
		return 0, err
	}
	return len(entry), nil
}
