package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// value holds the alternatives for what an expression comes to. It has at least one, and is never changed.
type value []list

// list is what a pipeline carries: nothing for $null, one item, or an array's elements.
type list []item

type kind uint8

const (
	plain        kind = iota // text, or anything unknown
	number                   // text holds its digits
	boolean                  // text is "True" or "False"
	flag                     // text is a -Name that was collected in $args
	file                     // a file or folder; text is its absolute path
	foundCommand             // what Get-Command finds; text is its name
	typeName                 // text is the last part of its name
	object                   // text is its class
	code                     // a script block
	table                    // a hashtable or custom object
	array                    // an array inside another
	collection               // a list that can grow
)

type item struct {
	kind kind
	text string
	// private marks text from a here-string.
	private bool
	// many says that the item stands for any number like it.
	many bool
	// listed marks the only element of an array, which would otherwise be taken for a single value.
	listed bool
	// merged says that its list was made of too many alternatives, and holds the items of them all.
	merged   bool
	block    *block
	contents *contents
}

// contents is what a table, array or collection holds. Changes only add alternatives, so that
// they hold in every branch and for every variable that refers to it.
type contents struct {
	names    []string
	fields   map[string]value
	elements value
	// open says that it has fields whose names are unknown.
	open bool
	// visiting stops a search from going round in a table that holds itself.
	visiting bool
}

const (
	// maxMerged bounds the items of a merged list.
	maxMerged = 1024
	// Work counts against the call's limit on bytes: itemSize for each item made, and smallCost for a look-up or the like.
	itemSize  = 48
	smallCost = 16
)

var null = value{nil}

func one(items ...item) value { return value{items} }

func str(s string) value { return one(item{text: s}) }

func truth(is bool) value {
	if is {
		return one(item{kind: boolean, text: "True"})
	}
	return one(item{kind: boolean, text: "False"})
}

// exact reports whether the number and order of the items are known.
func (l list) exact() bool {
	return !slices.ContainsFunc(l, func(it item) bool { return it.many || it.merged })
}

// some returns l after an unknown choice of its items.
func (l list) some() list {
	chosen := slices.Clone(l)
	for i := range chosen {
		chosen[i].many = true
	}
	return chosen
}

// known returns the text of a list of one item that has no holes.
func (l list) known() (string, bool) {
	if len(l) != 1 || l[0].kind > typeName || !text.Known(l[0].text) {
		return "", false
	}
	return l[0].text, true
}

// hole returns an item that is only known at run time, and is made from the given lists.
func (in *interpreter) hole(kind text.Kind, source string, from ...list) (made item) {
	hole := text.Hole{Kind: kind, Source: source}
	for _, items := range from {
		for _, it := range items {
			hole.Feeds |= in.report.Holes.Feeds(it.text)
		}
	}
	return item{text: in.report.Holes.New(hole), many: kind != text.Name}
}

// unite returns a value that may be any of values.
func (in *interpreter) unite(values ...value) (united value) {
	for _, alternatives := range values {
		for _, items := range alternatives {
			in.report.Spend(0, len(items)+len(united))
			if !slices.ContainsFunc(united, func(other list) bool { return slices.Equal(items, other) }) {
				if united = append(united, items); len(united) > windows.MaxAlternatives {
					return value{in.merged(slices.Concat(values...))}
				}
			}
		}
	}
	if united == nil {
		return null
	}
	return united
}

// merged returns one list with the items of every alternative.
func (in *interpreter) merged(alternatives value) (all list) {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	seen := map[item]bool{}
	for _, items := range alternatives {
		for _, it := range items {
			if it.merged = true; !seen[it] {
				seen[it], all = true, append(all, it)
			}
		}
		if !in.report.Spend(0, len(items)*itemSize) || len(all) > maxMerged {
			return list{in.hole(text.Lost, "...", all)}
		}
	}
	return all
}

// each unites what f makes of each alternative.
func (in *interpreter) each(alternatives value, f func(list) value) value {
	results := make([]value, len(alternatives))
	for i, items := range alternatives {
		results[i] = f(items)
	}
	return in.unite(results...)
}

// eachItem returns what f makes of each item, in order.
func (in *interpreter) eachItem(items list, f func(item) value) value {
	results := make([]value, 0, len(items))
	for _, it := range items {
		if !in.report.Spend(1, 0) {
			break
		}
		results = append(results, f(it))
	}
	result := in.concat(results...)
	if len(items) == 0 || items.exact() {
		return result
	}
	return in.each(result, func(made list) value {
		made = made.some()
		for i := range made {
			made[i].merged = made[i].merged || items[0].merged
		}
		return value{made}
	})
}

// combine unites what f makes of each way to pick one alternative of each value.
// Where there are too many ways, it merges the alternatives instead.
func (in *interpreter) combine(values []value, f func(picked []list) value) value {
	ways := 1
	for _, alternatives := range values {
		ways = min(ways*len(alternatives), windows.MaxAlternatives+1)
	}
	if ways > windows.MaxAlternatives {
		picked := make([]list, len(values))
		for i, alternatives := range values {
			picked[i] = in.merged(alternatives)
		}
		return f(picked)
	}
	results := make([]value, 0, ways)
	for way := 0; way < ways && in.report.Spend(0, len(values)); way++ {
		picked, rest := make([]list, len(values)), way
		for i, alternatives := range values {
			picked[i], rest = alternatives[rest%len(alternatives)], rest/len(alternatives)
		}
		results = append(results, f(picked))
	}
	return in.unite(results...)
}

// concat returns the items of values, one after another.
func (in *interpreter) concat(values ...value) value {
	if len(values) == 1 {
		return values[0]
	}
	return in.combine(values, func(picked []list) value {
		size := 0
		for _, items := range picked {
			size += len(items)
		}
		if !in.report.Spend(0, size*itemSize) {
			return null
		}
		return value{slices.Concat(picked...)}
	})
}

// elements returns the items that a pipeline or a loop takes from a list.
func (in *interpreter) elements(items list) list {
	if len(items) == 1 && items[0].kind == collection {
		return in.merged(items[0].contents.elements).some()
	}
	return items
}

// flatten returns items with the elements of inner arrays and collections in their places.
func (in *interpreter) flatten(items list) (flat list) {
	for _, it := range items {
		if it.kind != array && it.kind != collection {
			flat = append(flat, it)
		} else if in.report.Enter() {
			flat = append(flat, in.flatten(in.merged(it.contents.elements))...)
			in.report.Leave()
		}
	}
	in.report.Spend(0, len(flat)*itemSize)
	return flat
}

// asArray marks each alternative as an array.
func (in *interpreter) asArray(alternatives value) value {
	return in.each(alternatives, func(items list) value {
		if items = in.elements(items); len(items) == 0 {
			return value{emptyArray}
		}
		if len(items) == 1 {
			items = list{items[0]}
			items[0].listed = true
		}
		return value{items}
	})
}

// emptyArray is @(). Unlike $null, it makes an array of what is added to it.
var emptyArray = list{{kind: collection, contents: &contents{elements: null}}}

// pack returns items as one element of an array.
func pack(items list) list {
	if len(items) < 2 {
		return items
	}
	return list{{kind: array, contents: &contents{elements: value{items}}}}
}

// unpack undoes pack.
func unpack(it item) value {
	if it.kind == array {
		return it.contents.elements
	}
	it.many, it.merged, it.listed = it.many && !text.Known(it.text) && it.kind == plain, false, false
	return one(it)
}

// show returns an item as text.
func (in *interpreter) show(it item) string {
	switch it.kind {
	case code:
		return it.block.text()
	case table, object:
		return in.hole(text.Any, "@{...}").text
	}
	return it.text
}

// join returns items as one text.
func (in *interpreter) join(items list, separator string) (joined item) {
	items = in.flatten(items)
	texts := make([]string, len(items))
	for i, it := range items {
		if it.merged && len(items) > 1 {
			return in.hole(text.Lost, "...", items)
		}
		if texts[i] = in.show(it); !in.report.Spend(0, len(texts[i])+len(separator)) {
			return item{}
		}
		joined.private = joined.private || it.private
	}
	joined.text = strings.Join(texts, separator)
	return joined
}

// stream returns items as the lines that a program or a file receives.
func (in *interpreter) stream(items list, from text.Origin) text.Stream {
	items = in.flatten(items)
	for i := range items {
		items[i].merged = false
	}
	joined := in.join(items, "\n")
	if len(items) > 0 {
		joined.text += "\n"
	}
	return text.Stream{Text: joined.text, Private: joined.private, From: from}
}

// lines returns a program's output as items.
func lines(output text.Stream) (items list) {
	for line := range strings.Lines(output.Text) {
		items = append(items, item{text: strings.TrimRight(line, "\r\n"), private: output.Private, many: !text.Known(line)})
	}
	return items
}
