package powershell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
)

// getChildItem returns, for each folder, one item that stands for what is found in it.
func (in *interpreter) getChildItem(c *call) value {
	var found list
	items := in.pathItems(c, true)
	if !c.has(pathParameters...) && !c.piped {
		items = append(items, item{text: "."})
	}
	roots := in.files(c, items, func(drive string, name item) { found = append(found, in.onDrive(drive, name)) })
	if len(roots) == 0 {
		if in.record(c); c.surely("name") {
			return in.derived(c)
		}
		return value{found}
	}
	in.byRow(c, roots, nil)
	recursive := c.may("recurse") || c.has("depth")
	for _, root := range roots {
		for _, it := range in.fileItems(root) {
			includes := in.patterns(c, "include", "filter")
			base := leaf(it.text)
			isFile := in.report.Disk.Kind(it.text) == disk.File
			switch pattern := strings.ContainsAny(base, "*?"); {
			case base == "*" || recursive && (pattern || text.Known(base) && in.report.Disk.Kind(it.text) != disk.Folder && path.Ext(base) != "" && root.kind != file):
				if !pattern && !isFile { // it may be a folder after all
					found = append(found, in.below(c, it.text, includes, true))
				}
				if includes == nil && base != "*" { // the last part of the path is looked for at every depth
					includes = []string{base}
				}
				it = in.below(c, parent(it.text), includes, recursive)
			case !pattern && !isFile:
				it = in.below(c, it.text, includes, recursive)
			}
			found = append(found, it)
		}
	}
	if c.surely("name") {
		return in.eachItem(found, func(it item) value { return one(in.pathPart(it, "name", "")) })
	}
	return value{found}
}

// patterns returns the wildcards in a cmdlet's parameters, or nil if they may match anything.
func (in *interpreter) patterns(c *call, keys ...string) (patterns []string) {
	for _, key := range keys {
		for _, it := range in.flatten(c.values[key]) {
			if pattern, known := (list{it}).known(); known && pattern != "" && pattern != "*" && pattern != "*.*" {
				patterns = append(patterns, pattern)
			} else if key != "exclude" {
				return nil
			}
		}
	}
	return patterns
}

// below returns the item that stands for the entries of a folder that a cmdlet selects.
func (in *interpreter) below(c *call, folder string, includes []string, recursive bool) item {
	filter := &walk.Filter{Exact: true, OmitFile: "-Exclude '%s'"}
	if !recursive {
		filter.Depth = 1
	}
	include(filter, includes)
	for _, pattern := range in.patterns(c, "exclude") {
		filter.Add(walk.Rule{Pattern: pattern, Exclude: true, OnlyFiles: recursive})
	}
	some := len(filter.Rules) > 0 || c.has("attributes", "hidden", "readonly", "system") || c.has("file") && !recursive
	hole := in.report.Holes.New(text.Hole{Kind: text.Below, Source: "{}", Filter: filter, Some: some})
	return item{kind: file, text: disk.Child(folder, hole), many: true}
}

// include narrows a filter to names that match a pattern, as written or, since PowerShell ignores case, in lower case.
func include(filter *walk.Filter, patterns []string) {
	for _, pattern := range patterns {
		filter.Add(walk.Rule{Pattern: pattern})
		if lower := strings.ToLower(pattern); lower != pattern {
			filter.Add(walk.Rule{Pattern: lower})
		}
	}
}

// narrowed applies -Include, -Filter and -Exclude to the paths of a cmdlet that reads or deletes them.
func (in *interpreter) narrowed(c *call, files list) list {
	includes := in.patterns(c, "include", "filter")
	if includes == nil && (in.patterns(c, "exclude") == nil || c.cmdlet.name() == "Remove-Item") {
		return files
	}
	files = slices.Clone(files)
	for i, it := range files {
		base := strings.ToLower(leaf(it.text))
		isIncluded := slices.ContainsFunc(includes, func(pattern string) bool {
			matches, err := path.Match(strings.ToLower(pattern), base)
			return matches || err != nil
		})
		if base == "*" {
			files[i] = in.below(c, cmp.Or(parent(it.text), "."), includes, c.may("recurse"))
		} else if c.surely("recurse") && !isIncluded && text.Known(base) && !strings.ContainsAny(base, "*?") {
			files[i] = in.below(c, it.text, includes, true)
		}
	}
	return files
}

// chosen returns items after a filter has taken some of them. If names is set, only files with those names pass.
func (in *interpreter) chosen(items list, names ...string) list {
	items = items.some()
	for i, it := range items {
		items[i].text = in.report.Holes.Replace(it.text, func(hole text.Hole) string {
			if hole.Kind == text.Below {
				if hole.Some = true; names != nil && len(hole.Filter.Rules) == 0 && it.kind == file {
					hole.Filter = new(*hole.Filter)
					include(hole.Filter, names)
				}
			}
			return in.report.Holes.New(hole)
		})
		if !in.report.Holes.Has(it.text, text.Below) {
			items[i].text = it.text
		}
	}
	return items
}

// namesPassed returns the patterns that a file's name must match to pass a test such as
// $_.Extension -eq '.ts', or nil if it is not a test of that kind.
func namesPassed(test syntax.Node) []string {
	switch test := test.(type) {
	case *syntax.Chain:
		if len(test.Pipelines) == 1 && len(test.Pipelines[0]) == 1 {
			return namesPassed(test.Pipelines[0][0].Node)
		}
	case *syntax.Group:
		if len(test.Body) == 1 {
			return namesPassed(test.Body[0])
		}
	case *syntax.Operation:
		if len(test.Operands) != 2 {
			return nil
		}
		if test.Operator != "-and" && test.Operator != "-or" {
			return namesCompared(subjectProperty(test.Operands[0]), test.Operator, test.Operands[1])
		}
		left, right := namesPassed(test.Operands[0]), namesPassed(test.Operands[1])
		if test.Operator == "-and" || left != nil && right != nil {
			return append(left, right...)
		}
	}
	return nil
}

// subjectProperty returns Name for $_.Name.
func subjectProperty(node syntax.Node) string {
	if member, ok := node.(*syntax.Member); ok && !member.Call {
		variable, isVariable := member.Target.(*syntax.Variable)
		if name, plain := member.Name.(*syntax.Literal); isVariable && plain && variable.Name == "_" {
			return name.Text
		}
	}
	return ""
}

func namesCompared(property, operator string, with syntax.Node) (patterns []string) {
	prefix, isName := map[string]string{"extension": "*", "name": ""}[strings.ToLower(property)]
	if !isName || !slices.Contains([]string{"-eq", "-like", "-in"}, strings.ToLower(operator)) {
		return nil
	}
	items := []syntax.Node{with}
	if array, ok := with.(*syntax.Array); ok {
		items = array.Items
	}
	for _, node := range items {
		literal, ok := node.(*syntax.Literal)
		if !ok || strings.Trim(literal.Text, "*") == "" || strings.ContainsAny(literal.Text, "[{`") {
			return nil
		}
		patterns = append(patterns, prefix+literal.Text)
	}
	return patterns
}
