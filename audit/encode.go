package audit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// timeLayout has a fixed width, so that times sort as text.
	timeLayout = "2006-01-02T15:04:05.000000Z"
	// envelopeBytes is room for the members that a record adds to its event.
	envelopeBytes = 320
)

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
	event, plain := redact.Encode(e), ""
	if effects != nil {
		if plain = encodeEffects(*effects); plain == "" {
			valid := *effects
			valid.Args, b.truncated = nil, true
			plain = encodeEffects(valid)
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

// encodeEffects returns "" if the arguments are not JSON, or nest too deep for a record to be read
// again. The list stands in for the record, so that the encoder counts its level too.
func encodeEffects(effects sdk.Effects) string {
	return strings.Trim(redact.Encode([]sdk.Effects{effects}), "[]")
}

// shorten cuts the encoded T down to about budget bytes. It remains a T.
func shorten[T any](encoded string, budget int) string {
	if len(encoded) <= budget {
		return encoded
	}
	short := redact.Encode(shrink(redact.Decode[any](encoded), budget))
	return redact.Encode(redact.Decode[T](short))
}

// shrink keeps the beginning of each string, list and object, sharing budget among what it keeps.
func shrink(value any, budget int) any {
	const maxItems, minShare = 32, 32
	keep := min(maxItems, budget/minShare)
	switch value := value.(type) {
	case string:
		return strings.ToValidUTF8(value[:min(len(value), budget)], "")
	case strictjson.Number:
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
