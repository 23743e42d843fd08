package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// timeLayout has a fixed width, so that times sort as text.
	timeLayout = "2006-01-02T15:04:05.000000Z"
	// envelopeBytes is room for the members that a record adds to its event.
	envelopeBytes = 320
)

// link is the end of a chain: all that is needed to add to it.
type link struct {
	log  string
	seq  uint64
	hash string
}

func appendAll(line []byte, parts ...string) []byte {
	for _, part := range parts {
		line = append(line, part...)
	}
	return line
}

// body is an event as two JSON objects. Masking them after encoding leaves no field out.
type body struct {
	event, effects    string
	masked, truncated bool
}

func (b body) size() int { return len(b.event) + len(b.effects) }

func encodeBody(e Event) body {
	effects := e.Effects
	e.Effects, e.Severity = nil, cmp.Or(e.Severity, Info)
	var b body
	event, plain := marshal(e), ""
	if effects != nil {
		plain = marshal(effects)
		if plain == "" || nestsTooDeep(effects.Args) {
			valid := *effects
			valid.Args, b.truncated = nil, true
			plain = marshal(&valid)
		}
	}
	masker := redact.NewMasker(effects, plain, event)
	b.event, b.effects = masker.JSON(event), masker.JSON(plain)
	b.masked = b.effects != plain
	for budget := MaxRecordBytes; b.size() > MaxRecordBytes-envelopeBytes; budget /= 2 {
		b.event, b.effects = shorten[Event](b.event, budget/2), shorten[sdk.Effects](b.effects, budget/2)
		b.truncated = true
	}
	return b
}

// nestsTooDeep reports whether args, two levels down in a record, would pass the depth that decoders accept.
func nestsTooDeep(args []byte) bool {
	const maxDepth = 10000
	return len(args) > maxDepth && !json.Valid(slices.Concat([]byte("[["), args, []byte("]]")))
}

// marshal returns "" for a value that holds invalid raw JSON.
func marshal(value any) string { return redact.Encode(value) }

// shorten cuts the encoded T down to about budget bytes. It remains a T.
func shorten[T any](encoded string, budget int) string {
	if len(encoded) <= budget {
		return encoded
	}
	var tree any
	decoder := json.NewDecoder(strings.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&tree) // we encoded it
	var short T
	_ = json.Unmarshal([]byte(marshal(shrink(tree, budget))), &short)
	return marshal(&short)
}

// shrink keeps the beginning of each string, list and object, sharing budget among what it keeps.
func shrink(value any, budget int) any {
	const mostItems, leastShare = 32, 32
	keep := min(mostItems, budget/leastShare)
	switch value := value.(type) {
	case string:
		return strings.ToValidUTF8(value[:min(len(value), budget)], "")
	case json.Number:
		if len(value) > budget {
			return nil
		}
	case []any:
		value = value[:min(len(value), keep)]
		for i := range value {
			value[i] = shrink(value[i], budget/len(value))
		}
		return value
	case map[string]any:
		names := slices.Sorted(maps.Keys(value))[:min(len(value), keep)]
		kept := make(map[string]any, len(names))
		for _, name := range names {
			share := budget / len(names)
			kept[name[:min(len(name), share)]] = shrink(value[name], share)
		}
		return kept
	}
	return value
}
