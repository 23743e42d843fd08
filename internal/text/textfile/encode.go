package textfile

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// EncodeLike returns UTF-8 text in the encoding that the byte order mark of an earlier file names.
func EncodeLike(earlier, text []byte) []byte {
	for mark, as := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(earlier, []byte(mark)) {
			encoded, _ := as.NewEncoder().Bytes(text) // These can spell every character.
			return encoded
		}
	}
	return text
}
