package eval

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/plugins/sdk"
)

//go:embed conformance.jsonl
var vectors []byte

// vector is a demand of the ABI that holds whatever a plugin's rules and language are.
type vector struct {
	Name string `json:"name"`
	// Effects are sent as they are spelled, and must get a valid answer: the same as SameAs, if that is set.
	Effects jsontext.Value `json:"effects"`
	SameAs  jsontext.Value `json:"same_as"`
	// Text is a message that must mean nothing.
	Text *string `json:"text"`
}

func vectorsFor(kind sdk.Kind) (list []vector) {
	for line := range bytes.Lines(vectors) {
		var v vector
		if err := json.Unmarshal(line, &v); err != nil {
			panic(err) // they are part of the program
		} else if (v.Text != nil) == (kind == sdk.KindReplyParser) {
			list = append(list, v)
		}
	}
	return list
}

// Conform runs the conformance vectors for the plugin's kind. The error names each one that fails.
func Conform(ctx context.Context, p *host.Plugin) (err error) {
	for _, v := range vectorsFor(p.Description().Kind) {
		if failure := v.run(ctx, p); failure != nil {
			err = errors.Join(err, fmt.Errorf("ABI conformance: %s: %w", v.Name, failure))
		}
	}
	return err
}

func (v vector) run(ctx context.Context, p *host.Plugin) error {
	if v.Text != nil {
		reply, err := p.ParseReply(ctx, *v.Text)
		if err == nil && reply != sdk.ReplyNone {
			return fmt.Errorf("got %s, want %s", reply, sdk.ReplyNone)
		}
		return err
	}
	got, err := grades(ctx, p, v.Effects)
	if err != nil || v.SameAs == nil {
		return err
	}
	want, err := grades(ctx, p, v.SameAs)
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("got %q, want %q", got, want)
	}
	return err
}

// grades leaves out the reasons, which may quote the input.
func grades(ctx context.Context, p *host.Plugin, effects []byte) ([]string, error) {
	answer, err := p.Answer(ctx, effects)
	var list []string
	for _, label := range answer.Labels {
		list = append(list, fmt.Sprintf("the label %q", label))
	}
	for _, f := range answer.Findings {
		list = append(list, string(f.Verdict)+" "+f.Rule)
	}
	slices.Sort(list)
	return list, err
}

const typicalEffects = `{"abi":1,"tool":"Bash","workspace":"/home/dev/project","home":"/home/dev","temp":["/tmp"],` +
	`"args":{"command":"grep -n total src/cart.go"},` +
	`"accesses":[{"op":"read","path":"/home/dev/project/src/cart.go","resolved":"/home/dev/project/src/cart.go"}],` +
	`"commands":[{"program":"grep","argv":["grep","-n","total","src/cart.go"]}],"hosts":[],"unknowns":[]}`

// Probe fails if the plugin gives no valid answer to an everyday call or message.
func Probe(ctx context.Context, p *host.Plugin) (err error) {
	if p.Description().Kind == sdk.KindFirewall {
		_, err = p.Check(ctx, []byte(typicalEffects))
	} else {
		_, err = p.ParseReply(ctx, "yes")
	}
	return err
}
