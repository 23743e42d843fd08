package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/text"
)

func (in *interpreter) getLocation(c *call) value {
	in.record(c)
	return in.here()
}

func (in *interpreter) setLocation(c *call) value {
	in.record(c)
	targets := in.pathItems(c, true)
	if name := c.name.text; len(name) > 2 && strings.EqualFold(name[:2], "cd") {
		targets = list{{text: name[2:]}}
	} else if !c.has("path", "literalpath") && !c.piped && c.cmdlet.name() == "Set-Location" {
		targets = list{{text: "~"}}
	}
	if len(targets) == 0 {
		return null
	}
	stops := isText(value{c.values["erroraction"]}, "stop") || !c.has("erroraction") && isText(in.get("variable:erroractionpreference"), "stop")
	here := in.get(keyLocation)
	var reached []value
	for _, target := range targets {
		drive, name := in.locate(target.text)
		switch {
		case name == "-" || name == "+":
			reached = append(reached, in.get(keyPrevious))
			continue
		case slices.Contains(stateDrives, drive):
			in.unreadable("paths on the drive " + drive + ": are not followed from there")
		case drive != "" || strings.ContainsAny(name, "*?["):
			name = in.matchFolder(name, drive, in.written(c.node))
		}
		for _, place := range in.places() {
			reached = append(reached, value{location(windows.ChangeFolder(in.report, place, name, stops))})
		}
	}
	in.put(slot{0, keyPrevious}, here)
	in.put(slot{0, keyLocation}, in.unite(reached...))
	return in.passThrough(c, in.here())
}

// matchFolder returns the folder that cd reaches by a pattern, or an unknown one.
func (in *interpreter) matchFolder(pattern, drive, source string) string {
	place := in.places()[0]
	if drive == "" && !strings.ContainsAny(pattern, "*?") && in.report.Disk.Kind(disk.Join(place.Dir, pattern)) == disk.Folder {
		return pattern
	}
	if matches, _ := in.report.Disk.Glob(place.Dir, pattern, disk.GlobOptions{Dots: true, AnyCase: true}); len(matches) == 1 && drive == "" {
		return matches[0]
	}
	return in.hole(text.Lost, source).text
}

func (in *interpreter) passThrough(c *call, output value) value {
	if c.may("passthru") {
		return output
	}
	return null
}

func (in *interpreter) pushLocation(c *call) value {
	saved := in.each(in.get(keyLocation), func(folders list) value { return value{pack(folders)} })
	in.put(slot{0, keyStack}, in.concat(in.get(keyStack), saved))
	return in.setLocation(c)
}

func (in *interpreter) popLocation(c *call) value {
	in.record(c)
	var reached, stacks []value
	for _, stack := range in.get(keyStack) {
		if len(stack) > 0 && stack.exact() && !c.has("stackname") {
			reached, stacks = append(reached, unpack(stack[len(stack)-1])), append(stacks, value{stack[:len(stack)-1]})
			continue
		}
		reached, stacks = append(reached, in.get(keyLocation)), append(stacks, value{stack.some()})
		for _, saved := range stack {
			reached = append(reached, unpack(saved))
		}
	}
	in.put(slot{0, keyLocation}, in.unite(reached...))
	in.put(slot{0, keyStack}, in.unite(stacks...))
	return in.passThrough(c, in.here())
}
