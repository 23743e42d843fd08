//go:build e2e

package powershell_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
)

// visit calls found with every node below value.
func visit(value reflect.Value, found func(any)) {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			found(value.Interface())
		}
		visit(value.Elem(), found)
	case reflect.Interface:
		visit(value.Elem(), found)
	case reflect.Struct:
		for i := range value.NumField() {
			visit(value.Field(i), found)
		}
	case reflect.Slice:
		for i := range value.Len() {
			visit(value.Index(i), found)
		}
	}
}

// show writes a word as parse.ps1 does.
func show(word syntax.Node) string {
	switch word := word.(type) {
	case *syntax.Literal:
		return word.Text
	case *syntax.Parameter:
		if word.Value == nil {
			return "-" + word.Name
		}
		return "-" + word.Name + ":" + show(word.Value)
	case *syntax.Array:
		var items []string
		for _, item := range word.Items {
			items = append(items, show(item))
		}
		return strings.Join(items, ",")
	}
	return "?"
}

// difference says how a tree differs from PowerShell's, in its commands, their words or its method calls.
func difference(script *syntax.Script, real reading) string {
	var ours, theirs []string
	calls, unchecked := 0, false
	visit(reflect.ValueOf(script.Block), func(node any) {
		switch node := node.(type) {
		case *syntax.Declaration: // the evaluator reports these as unknown
			unchecked = unchecked || node.Keyword != "enum" && node.Keyword != "using namespace"
		case *syntax.Member:
			if node.Call {
				calls++
			}
		case *syntax.Command:
			words := []string{show(node.Name)}
			for _, arg := range node.Args {
				if literal, ok := arg.(*syntax.Literal); ok && literal.Form == syntax.Verbatim {
					words = append(words, "--%")
				}
				words = append(words, show(arg))
			}
			ours = append(ours, fmt.Sprintf("%q", words))
		}
	})
	if unchecked {
		return ""
	}
	if real.Error != "" {
		return "PowerShell refuses it: " + real.Error
	}
	for _, command := range real.Commands {
		theirs = append(theirs, fmt.Sprintf("%q", command.Words))
	}
	slices.Sort(ours)
	if slices.Sort(theirs); !slices.Equal(ours, theirs) || calls != real.Calls {
		return fmt.Sprintf("we find %s and %d calls, PowerShell %s and %d", ours, calls, theirs, real.Calls)
	}
	return ""
}

func TestValidTextsAreReadAlike(t *testing.T) {
	t.Parallel()
	texts := slices.Concat(forms(t), verdictCases(t))
	for i, real := range parse(t, texts) {
		if script, failure := syntax.Parse(texts[i]); failure == nil {
			if differs := difference(script, real); differs != "" {
				t.Errorf("%q: %s", texts[i], differs)
			}
		} else if real.Error == "" || i < len(forms(t)) {
			t.Errorf("%q: we refuse it at %d: %s (PowerShell: %q)", texts[i], failure.Offset, failure.Message, real.Error)
		}
	}
}

func TestDamagedTextsAreReadAlikeOrRefused(t *testing.T) {
	t.Parallel()
	texts := mutate(slices.Concat(forms(t), verdictCases(t)))
	valid, read := 0, 0
	for i, real := range parse(t, texts) {
		if real.Error == "" {
			valid++
		}
		if script, failure := syntax.Parse(texts[i]); failure == nil {
			read++
			if differs := difference(script, real); differs != "" {
				t.Errorf("%q: %s", texts[i], differs)
			}
		}
	}
	if t.Logf("of %d texts, PowerShell accepts %d and we accept %d", len(texts), valid, read); read < valid*3/4 {
		t.Error("we refuse too many valid texts")
	}
}
