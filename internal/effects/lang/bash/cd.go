package bash

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// changeFolder follows cd, pushd and popd.
func (in *interpreter) changeFolder(name string, args []string) {
	flags, operands := splitFlags(args)
	stack, here := in.get(keyStack).items, in.place().Dir
	var target string
	switch {
	case name == "popd" || name == "pushd" && len(operands) == 0:
		if len(stack) == 0 {
			return
		}
		target, stack = stack[len(stack)-1], stack[:len(stack)-1]
	case len(operands) == 0:
		target = in.variable("HOME").first()
	case operands[0] == "-":
		target = in.variable("OLDPWD").first()
	default:
		target = operands[0]
	}
	if name == "pushd" {
		stack = append(slices.Clip(stack), here)
	}
	if name != "cd" {
		in.set(keyStack, value{items: stack})
	}
	in.cd(target, strings.Contains(flags, "P"))
}

// cd changes the working folder. If the folder is not known to exist, the shell may stay where it is.
func (in *interpreter) cd(target string, physical bool) {
	at := in.place()
	if strings.Contains(target, "\n") {
		target = text.Output(0)
	}
	in.report.Path(at, target, report.Use{Op: sdk.Stat})
	dir := at.In(target).Dir
	if resolved, _, err := in.report.Disk.Resolve(dir, true); physical && err == nil {
		dir = resolved
	} else if text.Known(dir) || !in.report.Holes.Has(dir, text.Any) {
		dir = disk.Clean(dir)
	}
	if in.stayedIfMoved = at.Stayed; disk.IsAbs(target) || disk.Climbs(target) {
		in.stayedIfMoved = nil
	}
	stayed := in.stayedIfMoved
	if in.report.Disk.Kind(dir) != disk.Folder && !in.option("errexit") && !disk.Climbs(target) {
		if stayed = at.Stayed; len(stayed) == 0 || in.report.Disk.Kind(at.Dir) == disk.Folder {
			stayed = union(stayed, at.Dir)
		}
	}
	in.set("OLDPWD", scalar(at.Dir))
	in.set(keyDir, scalar(dir))
	in.setStayed(stayed)
	if len(in.state.variables["PWD"]) > 0 {
		in.set("PWD", value{inherited: true})
	}
}
