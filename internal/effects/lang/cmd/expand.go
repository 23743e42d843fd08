package cmd

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
)

const (
	name      = `([\pL_][\pL\d_()#$.\-\[\]]*)`
	anyName   = `([^%:=\n]+)`
	operation = `(?::([^%!\n]*))?`
)

var (
	inLine  = lazy.Regexp(`%` + name + operation + `%`)
	inBatch = lazy.Regexp(`%%|%(~[a-zA-Z]*)?[\d*]|%` + anyName + operation + `%|%`)
	delayed = lazy.Regexp(`!` + name + operation + `!`)
	item    = lazy.Regexp(`%(~[fdpnxsatzFDPNXSATZ]*)?[!-~]`)
)

// expand returns each text that a line may come to once its %variables%, or !variables!, are expanded.
func (in *interpreter) expand(line string, mark byte) []string {
	pattern := inLine()
	if mark == '!' {
		pattern = delayed()
	} else if in.batch {
		pattern = inBatch()
	}
	if !in.report.Spend(0, len(line)) || strings.IndexByte(line, mark) < 0 {
		return []string{line}
	}
	var names []string
	ways := 1
	for _, match := range pattern.FindAllString(line, report.MaxSteps) {
		if key, _ := reference(match); key != "" && in.report.Spend(1, len(names)) && !slices.Contains(names, key) && len(in.get(key)) > 1 {
			names, ways = append(names, key), min(ways*len(in.get(key)), windows.MaxAlternatives+1)
		}
	}
	lost := ways > windows.MaxAlternatives
	if lost {
		ways = 1
	}
	texts := make([]string, ways)
	for way := range texts {
		picked, rest := map[string]string{}, way
		for _, key := range names {
			values := in.get(key)
			if picked[key], rest = values[rest%len(values)], rest/len(values); lost {
				picked[key] = in.hole(text.Lost, "%"+key+"%", "")
			}
		}
		texts[way] = pattern.ReplaceAllStringFunc(line, func(match string) string {
			key, change := reference(match)
			if key == "" || in.report.Err() != nil {
				return match[1:]
			}
			content, chosen := picked[key]
			if !chosen {
				content = in.get(key)[0]
			}
			if content = in.changed(content, change, match); !in.report.Spend(0, len(content)) {
				return ""
			}
			return content
		})
	}
	return texts
}

// reference returns the key that a match refers to, and what follows the colon or, for an argument, the percent sign.
func reference(match string) (key, change string) {
	switch last := match[len(match)-1]; {
	case match == "%" || match == "%%":
		return "", ""
	case last != match[0]:
		return "=" + string(last), match[1 : len(match)-1]
	}
	key, change, found := strings.Cut(match[1:len(match)-1], ":")
	if found {
		change = ":" + change
	}
	return strings.ToUpper(key), change
}

var slice = lazy.Regexp(`^:~ *(-?\d{1,5})?(?:, *(-?\d{1,5}))?$`)

// changed applies %name:~1,2%, %name:old=new% or the modifiers of %~dp0.
func (in *interpreter) changed(content, change, source string) string {
	old, with, replaces := strings.Cut(strings.TrimPrefix(change, ":"), "=")
	switch bounds := slice().FindStringSubmatch(change); {
	case change == "":
		return content
	case change[0] == '~':
		return in.pathParts(content, change[1:], source)
	case !text.Known(content + change):
		if len(content) == text.HoleSize && in.report.Holes.Has(content, text.Name) && !strings.ContainsAny(with, `/\.`) {
			return content
		}
	case bounds != nil:
		chars := []rune(content)
		position := func(n int) int { return min(max(n, 0), len(chars)) }
		from, _ := strconv.Atoi(bounds[1])
		if from < 0 {
			from += len(chars)
		}
		to, err := strconv.Atoi(bounds[2])
		if err != nil {
			to = len(chars)
		} else if to < 0 {
			to += len(chars)
		} else {
			to += position(from)
		}
		return string(chars[position(from):max(position(from), position(to))])
	case replaces && old != "" && old[0] != '*' && in.report.Spend(10, len(content)*len(with)):
		if pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(old)); err == nil {
			return pattern.ReplaceAllLiteralString(content, with)
		}
	}
	return in.hole(text.Any, source, content)
}

// pathParts applies modifiers such as the "dp" of %~dp0.
func (in *interpreter) pathParts(content, modifiers, source string) string {
	content, modifiers = unquote(content), strings.ToLower(modifiers)
	has := func(letters string) bool { return strings.ContainsAny(modifiers, letters) }
	if modifiers == "" || text.Index(content) == 0 && !in.report.Holes.Has(content, text.Below) {
		return content
	}
	place := in.places()[0]
	full := disk.Join(place.Dir, windows.Path(place, content))
	dir, base := path.Split(full)
	switch {
	case has("atz"):
		return in.hole(text.Name, source, "")
	case has("f") || !has("dpnx"):
		return full
	case !has("p") && has("d") && disk.HasDrive(dir):
		dir = dir[:2]
	case !has("p"):
		dir = ""
	}
	switch extension := path.Ext(base); {
	case has("n") && has("x"):
		return dir + base
	case !has("nx"):
		return dir
	case !text.Known(base):
		return dir + in.hole(text.Name, source, "")
	case has("n"):
		return dir + strings.TrimSuffix(base, extension)
	default:
		return dir + extension
	}
}

// expandLate expands the variables of for loops, and !variables!. Those are expanded whether or not
// the script turns that on, since an option of cmd's or the registry can do so too.
func (in *interpreter) expandLate(line string) []string {
	if len(in.items) > 0 {
		line = item().ReplaceAllStringFunc(line, func(match string) string {
			for end := len(match); end > 1; end-- { // in %~nxi.txt, the variable is the last letter that names one
				if content, ok := in.items[match[end-1]]; ok && in.report.Spend(0, len(content)) {
					return in.changed(content, match[1:end-1], match[:end]) + match[end:]
				}
			}
			return match
		})
	}
	texts := in.expand(line, '!')
	if texts[0] != line && in.variables[keyDelayed] == nil {
		texts = append(texts, line)
	}
	return texts
}
