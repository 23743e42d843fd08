package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// document is a JSON file that is edited in place: what is not touched keeps its bytes.
type document struct {
	root hujson.Value
	// newline and indent are the file's own.
	newline, indent string
}

func parseDocument(text []byte, comments bool) (*document, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if bytes.Contains(text[bytes.LastIndexByte(text, '}')+1:], []byte("//")) && !bytes.HasSuffix(text, []byte("\n")) {
		text = slices.Concat(text, []byte("\n")) // the parser wants a last comment ended
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, isObject := root.Value.(*hujson.Object)
	if !isObject {
		return nil, errors.New("it does not hold a JSON object")
	}
	for value := range root.All() {
		if last := lastItem(value.Value); last != nil && last.AfterExtra != nil {
			line := 1 + bytes.Count(text[:last.EndOffset], []byte("\n"))
			return nil, fmt.Errorf("line %d ends a list or an object with a comma, which the agent does not take", line)
		}
	}
	if !comments && !root.IsStandard() {
		return nil, errors.New("it has comments, which the agent does not take")
	}
	d := &document{root: root, newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if len(top.Members) > 0 {
		before := string(top.Members[0].Name.BeforeExtra)
		last := before[strings.LastIndexByte(before, '\n')+1:]
		if strings.Trim(last, " \t") == "" && last != before {
			d.indent = cmp.Or(last, d.indent)
		}
	}
	return d, decode(root, new(any)) // refuses duplicate keys, of which the agent would read only one
}

// lastItem returns the last value in a container. Anything after it, even nothing, stands for a trailing comma.
func lastItem(container hujson.ValueTrimmed) *hujson.Value {
	if array, is := container.(*hujson.Array); is && len(array.Elements) > 0 {
		return &array.Elements[len(array.Elements)-1]
	}
	if object, is := container.(*hujson.Object); is && len(object.Members) > 0 {
		return &object.Members[len(object.Members)-1].Value
	}
	return nil
}

func decode(value hujson.Value, target any, options ...json.Options) error {
	standard := value.Clone()
	standard.Standardize()
	return json.Unmarshal(standard.Pack(), target, options...)
}

// margin starts a new line at a depth.
func (d *document) margin(depth int) hujson.Extra {
	return hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
}

// render lays out a value that will stand at a depth.
func (d *document) render(value any, depth int) (hujson.ValueTrimmed, error) {
	text, err := json.Marshal(value, jsontext.WithIndent(d.indent))
	if err != nil {
		return nil, err
	}
	parsed, err := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), d.margin(depth)))
	return parsed.Value, err
}

// member returns the container under a key of object, which stands at a depth. It adds empty if there is none.
func member[T hujson.ValueTrimmed](d *document, object *hujson.Object, key string, empty T, depth int) (T, bool) {
	i := indexOf(object, key)
	if i < 0 {
		i = len(object.Members)
		name := hujson.Value{BeforeExtra: d.open(object, &object.AfterExtra, depth), Value: hujson.String(key)}
		object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: empty}})
	}
	value := &object.Members[i].Value
	if value.Value.Kind() == 'n' {
		value.Value = empty
	}
	container, fits := value.Value.(T)
	return container, fits
}

func indexOf(object *hujson.Object, key string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == key })
}

// open makes room at the end of a container that stands at a depth, and returns what goes before
// the new item: any comment on the last one, then a new line.
func (d *document) open(container hujson.ValueTrimmed, end *hujson.Extra, depth int) hujson.Extra {
	comment := bytes.TrimRight(*end, " \t\r\n")
	// One that has items keeps its own way of closing, which uninstalling could not restore.
	if *end = (*end)[len(comment):]; lastItem(container) == nil || len(comment) > 0 {
		*end = d.margin(depth)
	}
	return slices.Concat(comment, d.margin(depth+1))
}

// removeElement deletes an element of an array, and keeps the comments around it.
func removeElement(array *hujson.Array, i int) {
	gone := array.Elements[i]
	array.Elements = slices.Delete(array.Elements, i, i+1)
	next := &array.AfterExtra
	if i < len(array.Elements) {
		next = &array.Elements[i].BeforeExtra
	}
	keepComments(array, next, gone.BeforeExtra, gone.AfterExtra)
}

// removeMember deletes a member of an object, and keeps the comments around it.
func removeMember(object *hujson.Object, i int) {
	gone := object.Members[i]
	object.Members = slices.Delete(object.Members, i, i+1)
	next := &object.AfterExtra
	if i < len(object.Members) {
		next = &object.Members[i].Name.BeforeExtra
	}
	keepComments(object, next, gone.Name.BeforeExtra, gone.Value.AfterExtra)
}

// keepComments moves the comments in extras to the start of next, and closes up a container left with nothing.
func keepComments(container hujson.ValueTrimmed, next *hujson.Extra, extras ...hujson.Extra) {
	last := lastItem(container)
	if last != nil && last.AfterExtra != nil {
		extras, last.AfterExtra = slices.Insert(extras, 0, last.AfterExtra), nil
	}
	comments := bytes.TrimRight(slices.Concat(extras...), " \t\r\n")
	if len(comments) > 0 && !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
		comments = append(comments, '\n')
	}
	if *next = slices.Concat(comments, *next); last == nil && blank(*next) {
		*next = nil
	}
}

func blank(extra hujson.Extra) bool { return len(bytes.TrimSpace(extra)) == 0 }
