package sdk

import (
	"errors"
	"unsafe"

	"github.com/buger/jsonparser"
)

// decoder reads JSON in one pass. encoding/json would add a megabyte to a module, and jsonparser
// alone scans a value once for each level around it, which was a fifth of a decision's time.
// It keeps the first error, so that its callers read like the format.
type decoder struct {
	data []byte
	at   int
	err  error
}

func (d *decoder) fail(want string) {
	if d.err == nil {
		d.err = errors.New("want " + want)
	}
	d.at = len(d.data)
}

// peek returns the next byte that is not white space, or 0 at the end.
func (d *decoder) peek() byte {
	for ; d.at < len(d.data); d.at++ {
		if c := d.data[d.at]; c > ' ' {
			return c
		}
	}
	return 0
}

// open takes the byte that starts a value of the wanted kind. Null stands for any zero value.
func (d *decoder) open(start byte, want string) bool {
	switch d.peek() {
	case start:
		d.at++
		return true
	case 'n':
		d.raw()
	default:
		d.fail(want)
	}
	return false
}

// more reports whether an object or list has another member, and otherwise takes its end.
func (d *decoder) more(end byte) bool {
	switch d.peek() {
	case end:
		d.at++
		return false
	case 0:
		d.fail(string(rune(end)))
		return false
	case ',':
		d.at++
	}
	return true
}

// object starts an object. Use it as: for ok := d.object(); ok; ok = d.more('}') { switch d.key() { ... } }
func (d *decoder) object() bool { return d.open('{', "an object") && d.more('}') }

func (d *decoder) key() string {
	key := d.text()
	if d.peek() != ':' {
		d.fail("a colon")
		return ""
	}
	d.at++
	return key
}

// text returns a string. Unless it has escapes it points into the data, which must not change afterwards.
func (d *decoder) text() string {
	if !d.open('"', "a string") {
		return ""
	}
	data, start, escaped := d.data, d.at, false
	for at := start; at < len(data); at++ {
		if c := data[at]; c == '\\' {
			at, escaped = at+1, true
		} else if c == '"' {
			if d.at = at + 1; !escaped {
				return unsafe.String(&data[start], at-start)
			}
			text, err := jsonparser.ParseString(data[start:at])
			if err != nil {
				d.fail("a valid escape")
			}
			return text
		}
	}
	d.fail("the end of a string")
	return ""
}

// raw returns any value as it is written.
func (d *decoder) raw() []byte {
	d.peek()
	_, _, size, err := jsonparser.Get(d.data[d.at:])
	if err != nil {
		d.fail("a value")
		return nil
	}
	d.at += size
	return d.data[d.at-size : d.at]
}

func (d *decoder) boolean() bool {
	d.peek()
	for _, word := range [...]string{"true", "false", "null"} {
		if end := d.at + len(word); end <= len(d.data) && string(d.data[d.at:end]) == word {
			d.at = end
			return word == "true"
		}
	}
	d.fail("true or false")
	return false
}

func (d *decoder) integer() int {
	n, err := jsonparser.ParseInt(d.raw())
	if err != nil {
		d.fail("a whole number")
	}
	return int(n)
}

func list[T any](d *decoder, item func(*decoder) T) (items []T) {
	if !d.open('[', "a list") {
		return nil
	}
	for d.more(']') {
		if items == nil {
			items = make([]T, 0, 2) // most lists are no longer, and growing one is slow
		}
		items = append(items, item(d))
	}
	return items
}

func table[T any](d *decoder, value func(*decoder) T) map[string]T {
	values := map[string]T{}
	for ok := d.object(); ok; ok = d.more('}') {
		key := d.key()
		values[key] = value(d)
	}
	return values
}

// texts is list for strings, which are most of the lists, without an indirect call for each.
func (d *decoder) texts() []string {
	if !d.open('[', "a list") {
		return nil
	}
	var space [16]string
	items := space[:0]
	for d.more(']') {
		items = append(items, d.text())
	}
	return append([]string(nil), items...)
}
