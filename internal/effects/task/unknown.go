package task

import (
	"maps"
	"slices"
	"strings"
)

// A value that only the run would tell is a mark: one character from an unassigned plane of
// Unicode. It passes through text functions as a part of a word, and becomes a shell expansion in
// a Step. The even marks are variables that nothing defines, which are most likely empty.
const (
	firstMark, lastMark = 0xC0000, 0xCFFFD
	firstHole, lastHole = 0xD0000, 0xDFFFD
	// opaque is the expansion for a value that no shell code gives.
	opaque = "${UNKNOWN}"
)

// unknowns is the table of marks.
type unknowns struct {
	code  []string
	index map[string]int
}

func isMark(char rune) bool { return firstMark <= char && char <= lastMark }

func isUnset(char rune) bool { return isMark(char) && char%2 == 0 }

func isUnknownChar(char rune) bool { return isMark(char) || firstHole <= char && char <= lastHole }

func isUnknown(s string) bool {
	return strings.IndexByte(s, 0xF3) >= 0 && strings.ContainsFunc(s, isUnknownChar) // each starts with that byte
}

func replaceChars(s string, replace func(rune) rune) string {
	if !isUnknown(s) {
		return s
	}
	return strings.Map(replace, s)
}

// withoutMarks keeps a file from forging them.
func withoutMarks(s string) string {
	return replaceChars(s, func(char rune) rune {
		if isMark(char) {
			return '\ufffd'
		}
		return char
	})
}

// likely returns s with its undefined variables empty.
func likely(s string) string {
	return replaceChars(s, func(char rune) rune {
		if isUnset(char) {
			return -1
		}
		return char
	})
}

// mark returns the mark for shell code. Marks with different origins are different values.
func (p *planner) mark(code, origin string, unset bool) string {
	u, key := &p.unknowns, code+"\x00"+origin
	if u.index == nil {
		u.index = map[string]int{}
	}
	i, seen := u.index[key]
	if !seen {
		if i = len(u.code); firstMark+2*i+1 > lastMark {
			p.spend(maxWork)
			return ""
		}
		u.index[key], u.code = i, append(u.code, code)
	}
	if unset {
		return string(rune(firstMark + 2*i))
	}
	return string(rune(firstMark + 2*i + 1))
}

// unset returns the value of a variable that nothing is known to define.
func (p *planner) unset(name string) string {
	if !isShellName(name) {
		return "" // no shell would have exported it
	}
	return p.mark("${"+name+"}", "", true)
}

// derived returns a value that is worked out from an unknown one.
func (p *planner) derived(how, from string) string {
	return p.mark(opaque, how+"\x00"+from, isUnknown(from) && !isUnknown(likely(from)))
}

// output adds a step for code, and returns what it prints.
func (p *planner) output(code, dir string) string {
	before := len(p.plan.Steps)
	if p.step(code, dir, nil); len(p.plan.Steps) > before {
		p.plan.Steps[before].Captured = true
	}
	code = p.render(strings.TrimSpace(code))
	switch {
	case code == "pwd": // a substitution would follow a later cd
		return dir
	case strings.ContainsAny(code, "#\n") || strings.HasSuffix(code, `\`):
		code += "\n"
	}
	if strings.HasPrefix(code, "(") {
		code = " " + code
	}
	return p.mark("$("+code+")", "", false)
}

func isShellName(name string) bool {
	const first = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	return name != "" && strings.Contains(first, name[:1]) && strings.TrimLeft(name, first+"0123456789") == ""
}

// render replaces marks with their code, and steps out of single quotes to do so.
func (p *planner) render(s string) string {
	if !isUnknown(s) {
		return s
	}
	var code strings.Builder
	quote, escaped := rune(0), false
	for _, char := range s {
		if isMark(char) {
			expansion := opaque
			if i := int(char-firstMark) / 2; i < len(p.unknowns.code) {
				expansion = p.unknowns.code[i]
			}
			if quote == '\'' {
				expansion = `'"` + expansion + `"'`
			} else if escaped {
				expansion = `\` + expansion
			}
			if !p.spend(len(expansion)) {
				return ""
			}
			code.WriteString(expansion)
			escaped = false
			continue
		}
		switch code.WriteRune(char); {
		case escaped:
			escaped = false
		case char == '\\' && quote != '\'':
			escaped = true
		case char == quote:
			quote = 0
		case quote == 0 && (char == '\'' || char == '"'):
			quote = char
		}
	}
	return code.String()
}

// splitEnv returns the variables whose values are known, and code that exports the others.
func splitEnv(all map[string]string) (env map[string]string, exports string) {
	var code strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if strings.ContainsFunc(all[name], isMark) {
			code.WriteString("export " + name + "=" + quote(all[name])[1:] + "; ")
			continue
		}
		if env == nil {
			env = map[string]string{}
		}
		env[name] = all[name]
	}
	return env, code.String()
}
