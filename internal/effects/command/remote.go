package command

import (
	"cmp"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// onRemote follows the command that ssh, docker exec and their like run elsewhere.
func (x *execution) onRemote() text.Stream {
	call := Call{Input: x.call.Input, Args: append(x.all(program.Entry), x.line.Rest...)}
	call.Place = report.Place{Dir: "/" + x.report.Holes.New(text.Hole{Kind: text.Name, Source: "$PWD"})}
	if dir, ok := x.first(program.RemoteDir); ok {
		call.Place.Dir = disk.Join("/", dir)
	}
	for _, value := range x.line.Values {
		if value.Role == program.Setting && value.Flag != "-o" {
			call.Env = append(call.Env, value.Text)
		}
	}
	code, isCode := x.first(program.RemoteShell)
	switch {
	case x.line.RestRole == program.Line:
		code, isCode = strings.Join(text.Texts(x.line.Rest), " "), true
	case len(call.Args) == 0 && !isCode && x.line.RunsOn == "ssh": // its input goes to a shell
		call.Args = text.Words("sh")
		if call.Input.From == text.Nothing {
			call.Args = nil
		}
	}
	target, _ := x.first(program.Host)
	output := x.unknownOutput()
	x.report.OnRemote(x.line.RunsOn+":"+cmp.Or(target[strings.LastIndexByte(target, '@')+1:], append(x.operands(), "")[0]), x.mounts, func() {
		if entry := imageEntry(append(x.operands(), "")[0]); entry != "" && x.line.RunsOn == "image" && !x.line.Has(program.Entry) {
			x.evaluator.Follow(Call{Args: append(text.Words(entry), call.Args...), Place: call.Place, Input: call.Input, Env: call.Env}) // a name proves nothing, so both readings count
		}
		var printed text.Stream
		if isCode {
			printed = x.evaluator.Evaluate(Script{Call: Call{Place: call.Place, Input: call.Input, Env: call.Env}, Language: program.Bash, Code: code}).Output
		} else {
			printed = x.evaluator.Follow(call)
		}
		if !text.Known(printed.Text) {
			output.Text = x.report.Holes.Replace(printed.Text, func(hole text.Hole) string {
				hole.Feeds |= x.report.Holes.Feeds(output.Text)
				return x.report.Holes.New(text.Hole{Source: hole.Source, Feeds: hole.Feeds, Origin: hole.Origin})
			})
		}
	})
	return output
}

// imageEntry returns the program that a tool's own image starts, as hashicorp/terraform:1.9 does.
func imageEntry(image string) string {
	image, _, _ = strings.Cut(image, "@")
	name, _, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
	return map[string]string{"terraform": "terraform", "opentofu": "tofu", "kubectl": "kubectl", "helm": "helm"}[name]
}
