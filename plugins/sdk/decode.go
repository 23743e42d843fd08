package sdk

import (
	"bytes"
	"errors"
	"unsafe"

	"github.com/buger/jsonparser"
)

// decodeEffects avoids encoding/json, which adds a megabyte to a module and half again to a call.
// The result's strings point into data, which must not change afterwards.
func decodeEffects(data []byte) (*Effects, error) {
	d, e := new(decoder), new(Effects)
	d.object(value{data, jsonparser.Object}, func(key []byte, v value) {
		switch string(key) {
		case "abi":
			e.ABI = d.integer(v)
		case "tool":
			e.Tool = d.text(v)
		case "workspace":
			e.Workspace = d.text(v)
		case "roots":
			e.Roots = list(d, v, (*decoder).text)
		case "home":
			e.Home = d.text(v)
		case "temp":
			e.Temp = list(d, v, (*decoder).text)
		case "remote":
			e.Remote = d.boolean(v)
		case "args":
			e.Args = v.raw
		case "accesses":
			e.Accesses = list(d, v, (*decoder).access)
		case "commands":
			e.Commands = list(d, v, (*decoder).command)
		case "hosts":
			e.Hosts = list(d, v, (*decoder).text)
		case "unknowns":
			e.Unknowns = list(d, v, (*decoder).unknown)
		}
	})
	if d.err != nil {
		return nil, errors.New("unreadable effects: " + d.err.Error())
	}
	return e, nil
}

func (d *decoder) access(v value) (a Access) {
	d.object(v, func(key []byte, v value) {
		switch string(key) {
		case "op":
			a.Op = Op(d.text(v))
		case "path":
			a.Path = d.text(v)
		case "resolved":
			a.Resolved = d.text(v)
		case "dir":
			a.Dir = d.boolean(v)
		case "recursive":
			a.Recursive = d.boolean(v)
		case "filtered":
			a.Filtered = d.boolean(v)
		case "attributes":
			a.Attributes = d.boolean(v)
		case "guess":
			a.Guess = d.boolean(v)
		case "exclude":
			a.Exclude = d.text(v)
		}
	})
	return a
}

func (d *decoder) command(v value) (c Command) {
	d.object(v, func(key []byte, v value) {
		switch string(key) {
		case "program":
			c.Program = d.text(v)
		case "argv":
			c.Argv = list(d, v, (*decoder).text)
		case "elevated":
			c.Elevated = d.boolean(v)
		case "fed_by":
			c.FedBy = list(d, v, func(d *decoder, v value) Feed { return Feed(d.text(v)) })
		case "script":
			c.Script = Script(d.text(v))
		}
	})
	return c
}

func (d *decoder) unknown(v value) (u Unknown) {
	d.object(v, func(key []byte, v value) {
		switch string(key) {
		case "kind":
			u.Kind = UnknownKind(d.text(v))
		case "text":
			u.Text = d.text(v)
		case "recursive":
			u.Recursive = d.boolean(v)
		}
	})
	return u
}

// value is an undecoded JSON value; a string lacks its quotes.
type value struct {
	raw  []byte
	kind jsonparser.ValueType
}

// decoder keeps the first error, so that its callers read like the format.
type decoder struct{ err error }

func (d *decoder) note(err error) {
	if d.err == nil {
		d.err = err
	}
}

// is reports whether v has the wanted kind. Null stands for any zero value; another kind is an error.
func (d *decoder) is(v value, want jsonparser.ValueType) bool {
	return v.kind == want || d.mismatch(v.kind, want)
}

func (d *decoder) mismatch(found, want jsonparser.ValueType) bool {
	if found != jsonparser.Null {
		d.note(errors.New("found " + found.String() + ", want " + want.String()))
	}
	return false
}

func (d *decoder) document(data []byte) value {
	raw, kind, _, err := jsonparser.Get(data)
	d.note(err)
	return value{raw, kind}
}

func (d *decoder) object(v value, field func(key []byte, v value)) {
	if d.is(v, jsonparser.Object) {
		d.note(jsonparser.ObjectEach(v.raw, func(key, raw []byte, kind jsonparser.ValueType, _ int) error {
			field(key, value{raw, kind})
			return nil
		}))
	}
}

func list[T any](d *decoder, v value, item func(*decoder, value) T) []T {
	if !d.is(v, jsonparser.Array) || len(v.raw) == len("[]") {
		return nil
	}
	items := make([]T, 0, 4) // most lists are no longer, and growing one is dear
	_, err := jsonparser.ArrayEach(v.raw, func(raw []byte, kind jsonparser.ValueType, _ int, err error) {
		d.note(err)
		items = append(items, item(d, value{raw, kind}))
	})
	d.note(err)
	return items
}

func (d *decoder) text(v value) string {
	if !d.is(v, jsonparser.String) {
		return ""
	}
	if bytes.IndexByte(v.raw, '\\') < 0 {
		return unsafe.String(unsafe.SliceData(v.raw), len(v.raw))
	}
	s, err := jsonparser.ParseString(v.raw)
	d.note(err)
	return s
}

func (d *decoder) boolean(v value) bool {
	return d.is(v, jsonparser.Boolean) && string(v.raw) == "true"
}

func (d *decoder) integer(v value) int {
	n, err := jsonparser.ParseInt(v.raw)
	d.note(err)
	return int(n)
}
