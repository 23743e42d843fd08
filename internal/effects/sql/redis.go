package sql

import (
	"regexp"
	"strings"
	"sync"
)

// readRedis reads the lines that redis-cli takes. Keys are left out, since they may be secrets.
func readRedis(text string) (list []Statement) {
	line := 0
	for command := range strings.Lines(text) {
		line++
		words := splitWords(command)
		if len(words) > 1 && strings.Trim(words[0], "0123456789") == "" {
			words = words[1:] // how often to repeat it
		}
		if len(words) == 0 || len(list) > maxStatements {
			continue
		}
		s, argument := Statement{Kind: "command", Line: line}, append(words, "")[1]
		switch name := strings.ToLower(words[0]); name {
		case "flushall", "flushdb":
			s.Kind = "truncate"
		case "del", "unlink":
			s.Kind = "delete"
		case "ft.dropindex", "ft.drop":
			s.Kind = "drop index"
		case "shutdown":
			s.Kind = name
		case "select":
			s.Kind, s.Argument = Use, argument
		case "eval":
			s = readLua(argument, line)
		case "script", "function":
			if strings.EqualFold(argument, "load") {
				s = readLua(words[len(words)-1], line)
			}
		case "evalsha", "fcall":
			s.Kind = "call"
		default:
			if unknown(name) || strings.ContainsAny(name, `'"`) {
				s = notUnderstood(line, onlyAtRunTime)
			}
		}
		list = append(list, s)
	}
	return list
}

var luaCalls = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bp?call\b(?:\s*\(\s*['"]([\w.]+)['"]\s*[,)])?`)
})

// readLua gives the worst of the commands that a script calls.
func readLua(code string, line int) Statement {
	called := map[string]bool{}
	for _, call := range luaCalls().FindAllStringSubmatch(code, -1) {
		called[strings.ToLower(call[1])] = true
	}
	switch {
	case called["flushall"] || called["flushdb"]:
		return Statement{Kind: "truncate", Line: line}
	case called[""] || len(called) == 0 && (unknown(code) || strings.Contains(code, "redis")):
		return notUnderstood(line, onlyAtRunTime)
	case called["del"] || called["unlink"]:
		return Statement{Kind: "delete", Line: line, Unbounded: called["keys"] || called["scan"]}
	}
	return Statement{Kind: "call", Line: line}
}
