package sql

import (
	"cmp"
	"slices"
	"strings"
)

// clientCommand reads a command of the dialect's client, if one comes next.
func (l *lexer) clientCommand(startsLine bool) bool {
	rest := l.rest()
	switch l.dialect {
	case PostgreSQL:
		return rest[0] == '\\' && l.psql()
	case MySQL:
		return l.mysql()
	case SQLite, DuckDB:
		return startsLine && l.sqlite()
	case SQLServer:
		return startsLine && l.sqlcmd()
	case Snowflake:
		return startsLine && rest[0] == '!' && span(rest[1:], isLetter) > 0 && l.snowsql()
	case CQL:
		if startsLine && l.pending.empty() && l.takeCommand("source") {
			l.command(Include, l.takeArgument())
			return true
		}
	}
	return false
}

func (l *lexer) command(kind, argument string) {
	if argument != "" {
		l.emit(Statement{Kind: kind, Argument: argument, Line: l.line})
	}
}

// fileOrPipe reports a file, or the shell command that a leading "|" makes of it.
func (l *lexer) fileOrPipe(kind, argument string) {
	if code, piped := strings.CutPrefix(argument, "|"); piped {
		kind, argument = Shell, strings.TrimSpace(code)
	}
	l.command(kind, argument)
}

// takeCommand takes one of the names, in any case, if a whole word comes next that is one.
func (l *lexer) takeCommand(names ...string) bool {
	rest := l.rest()
	for _, name := range names {
		if len(rest) >= len(name) && strings.EqualFold(rest[:len(name)], name) && (len(rest) == len(name) || !isNamePart(rest[len(name)])) {
			l.advance(len(name))
			return true
		}
	}
	return false
}

// takeArgument takes the rest of the line as one argument.
func (l *lexer) takeArgument() string { return trimQuotes(strings.TrimRight(l.takeLine(), "; \t")) }

func trimQuotes(s string) string {
	if len(s) >= 2 && s[0] == s[len(s)-1] && strings.IndexByte("'\"`", s[0]) >= 0 {
		return s[1 : len(s)-1]
	}
	return s
}

// restOfLineIs reports whether only such bytes, or a comment, are left on the line.
func (l *lexer) restOfLineIs(chars string) bool {
	rest := strings.TrimLeft(l.rest(), chars)
	return rest == "" || rest[0] == '\n' || strings.HasPrefix(rest, "--")
}

func (l *lexer) psql() bool {
	l.advance(1)
	if strings.HasPrefix(l.rest(), ";") || strings.HasPrefix(l.rest(), `\`) {
		if l.advance(1) == ";" {
			l.flush()
		}
		return true
	}
	name := l.advance(span(l.rest(), func(char byte) bool { return !isSpace(char) && char != '\\' }))
	if slices.Contains([]string{"g", "gx", "gset", "gexec", "gdesc", "watch", "crosstabview", "r", "reset"}, name) {
		l.flush()
	}
	writes := slices.Contains([]string{"g", "gx", "o", "out", "w", "write"}, name)
	switch {
	case strings.HasPrefix(name, "!"):
		l.command(Shell, strings.TrimSpace(name[1:]+" "+l.takeLine()))
		return true
	case strings.EqualFold(name, "copy"):
		l.psqlCopy()
		return true
	case writes && strings.HasPrefix(strings.TrimLeft(l.rest(), " \t"), "|"):
		l.fileOrPipe(Output, l.takeLine())
		return true
	}
	arguments := l.psqlArguments()
	first := append(arguments, "")[0]
	switch name {
	case "i", "include":
		l.command(Include, first)
	case "ir", "include_relative":
		l.command(IncludeRelative, first)
	case "c", "connect":
		arguments = slices.DeleteFunc(arguments, func(s string) bool { return strings.HasPrefix(s, "-reuse-previous") })
		l.command(Use, cmp.Or(append(arguments, "")[0], "-")) // psql's spelling of "the same database"
	case "gexec":
		l.fail(l.line, `\gexec runs the result of a query`)
	case "e", "edit", "ef", "ev":
		l.fail(l.line, "an editor supplies the statement")
	case "cd":
		l.fail(l.line, `\cd changes where files are found`)
	case "if":
		l.branches = true
	case "set":
		if strings.Contains(strings.Join(arguments, ""), ";") {
			l.fail(l.line, "a variable holds a statement")
		}
	default:
		if writes && !strings.HasPrefix(first, "(") {
			l.fileOrPipe(Output, first)
		} else if unknown(name) {
			l.fail(l.line, onlyAtRunTime)
		}
	}
	return true
}

// psqlArguments reads up to the end of the line or the next backslash. Backquotes run in a shell.
func (l *lexer) psqlArguments() (arguments []string) {
	for {
		l.advance(span(l.rest(), func(char byte) bool { return isSpace(char) && char != '\n' }))
		if l.rest() == "" || l.rest()[0] == '\n' || l.rest()[0] == '\\' {
			return arguments
		}
		var argument strings.Builder
		for rest := l.rest(); rest != "" && !isSpace(rest[0]) && rest[0] != '\\'; rest = l.rest() {
			part := l.advance(1)
			if quote := part; strings.Contains("'\"`", quote) {
				size := 1 // no quote outlasts its line
				for ; size < len(rest) && rest[size] != '\n' && rest[size] != quote[0]; size++ {
					if quote == "'" && rest[size] == '\\' && !strings.HasPrefix(rest[size+1:], "\n") {
						size++
					}
				}
				if part = l.advance(size - 1); strings.HasPrefix(l.rest(), quote) {
					l.advance(1)
				}
				if quote == "`" {
					l.command(Shell, part)
					part = "?"
				}
			}
			argument.WriteString(part)
		}
		arguments = append(arguments, argument.String())
	}
}

// psqlCopy reads \copy, whose file is the client's and need not be quoted.
func (l *lexer) psqlCopy() {
	line := lexer{reader: l.reader, scanner: scanner{line: l.line}}
	for line.text = "copy " + l.takeLine(); line.rest() != ""; line.advance(span(line.rest(), isSpace)) {
		t := line.token()
		line.pending.add(t)
		if t.is("to") && len(line.pending.open) == 0 {
			line.advance(span(line.rest(), isSpace))
			if !strings.HasPrefix(line.rest(), "'") {
				file := strings.TrimRight(line.advance(span(line.rest(), func(char byte) bool { return !isSpace(char) })), ";")
				if t = (token{kind: word, text: strings.ToLower(file)}); !t.is("program", "stdout", "pstdout") {
					t = token{kind: literal, text: file}
				}
				line.pending.add(t)
			}
		}
	}
	ts := line.pending.finish()
	l.piece(ts)
	l.expectData(ts)
}

func (l *lexer) mysql() bool {
	name := ""
	if rest := l.rest(); rest[0] == '\\' && len(rest) > 1 && rest[1] != 'N' { // \N is NULL
		name = l.advance(2)[1:]
	} else if l.pending.empty() {
		for _, long := range [][2]string{{"source", "."}, {"system", "!"}, {"delimiter", "d"}, {"use", "u"}, {"connect", "r"}, {"tee", "T"}, {"pager", "P"}} {
			if name == "" && l.takeCommand(long[0]) {
				name = long[1]
			}
		}
	}
	// A delimiter ends most commands, and a statement may follow it.
	argument := func() string {
		size := 0
		for rest := l.rest(); size < len(rest) && rest[size] != '\n' && rest[size] != ';' && !l.atDelimiter(l.at+size); {
			size++
		}
		return trimQuotes(strings.TrimSpace(l.advance(size)))
	}
	switch name {
	case "":
		return false
	case "g", "G", "c", "q":
		l.flush()
	case ".":
		l.command(Include, argument())
	case "T":
		l.command(Output, argument())
	case "u", "r":
		l.command(Use, cmp.Or(argument(), "-"))
	case "!", "P":
		// The shell gets the whole line, but the client also runs what follows a delimiter.
		start := l.at
		if argument(); l.restOfLineIs("; \t\r") {
			l.command(Shell, strings.TrimSpace(l.text[start:l.at]))
			break
		}
		l.at = start
		l.command(Shell, l.takeLine())
		l.fail(l.line, "what follows a shell command may also run as SQL")
	case "d":
		l.advance(span(l.rest(), func(char byte) bool { return char == ' ' || char == '\t' }))
		l.delimiter = trimQuotes(l.advance(span(l.rest(), func(char byte) bool { return !isSpace(char) })))
		if l.delimiter == ";" || len(l.delimiter) > maxTag {
			if l.delimiter != ";" {
				l.fail(l.line, "the delimiter is too long")
			}
			l.delimiter = ""
		}
	case "e":
		l.fail(l.line, "an editor supplies the statement")
	}
	return true
}

// sqlite reads the commands of sqlite3 and duckdb, whose names may be cut short.
func (l *lexer) sqlite() bool {
	if start := l.at; l.takeCommand("go", "/") {
		if l.restOfLineIs(" \t\r") {
			l.flush()
			return true
		}
		l.at = start
	}
	if char := l.text[l.at]; !l.pending.empty() || char != '.' && char != '#' {
		return false
	}
	if l.advance(1) == "#" {
		l.takeLine()
		return true
	}
	line := l.takeLine()
	name := line[:span(line, func(char byte) bool { return !isSpace(char) })]
	rest := strings.TrimSpace(line[len(name):])
	name = trimQuotes(name)
	is := func(full string, least int) bool { return len(name) >= least && strings.HasPrefix(full, name) }
	words := splitWords(rest)
	last := append([]string{""}, words...)[len(words)]
	if strings.HasPrefix(rest, "|") {
		last = rest
	}
	switch {
	case is("shell", 2), is("system", 2):
		for i, word := range words { // as the client puts them together again
			if strings.Contains(word, " ") {
				words[i] = `"` + word + `"`
			}
		}
		l.command(Shell, strings.Join(words, " "))
	case is("read", 3):
		l.fileOrPipe(Include, last)
	case is("open", 2):
		if slices.Contains(words, "--new") || slices.Contains(words, "-new") {
			l.emit(Statement{Kind: "drop database", Tables: []string{strings.ToLower(last)}, Line: l.line})
		}
		l.command(Use, cmp.Or(last, ":memory:"))
	case is("output", 1), is("once", 2), is("backup", 3), is("save", 3), is("clone", 2):
		if last != "stdout" && !strings.HasPrefix(last, "-") {
			l.fileOrPipe(Output, last)
		}
	case is("restore", 3):
		l.emit(Statement{Kind: "restore", Line: l.line})
	case is("import", 3):
		if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "|") }); i >= 0 {
			l.fileOrPipe(Include, words[i])
		}
		l.emit(Statement{Kind: "insert", Tables: []string{strings.ToLower(last)}, Line: l.line})
	case is("cd", 2):
		l.fail(l.line, ".cd changes where files are found")
	case unknown(name):
		l.fail(l.line, onlyAtRunTime)
	}
	return true
}

// splitWords splits a line at spaces, but for words in quotes.
func splitWords(line string) (words []string) {
	for line = strings.TrimSpace(line); line != ""; line = line[span(line, isSpace):] {
		size := span(line, func(char byte) bool { return !isSpace(char) })
		word := line[:size]
		if quote := line[:1]; quote == `"` || quote == "'" {
			word, size, _ = unquote(line[1:], quote, quote == `"`, false)
			size++
		}
		words, line = append(words, word), line[size:]
	}
	return words
}

func (l *lexer) sqlcmd() bool {
	start := l.at
	switch {
	case l.takeCommand("go") && l.restOfLineIs("0123456789; \t\r"):
		l.flush()
		l.takeLine()
	case l.at > start:
		l.at = start
		return false
	case strings.HasPrefix(l.rest(), "!!") || strings.HasPrefix(l.rest(), ":!!"):
		l.command(Shell, strings.TrimLeft(l.takeLine(), ":! \t"))
	case l.takeCommand(":r"):
		l.command(Include, l.takeArgument())
	case l.takeCommand(":out"):
		l.command(Output, l.takeArgument())
	case l.takeCommand(":connect"):
		l.command(Use, append(splitWords(l.takeLine()), "-")[0])
	case l.takeCommand(":setvar", ":on"):
		l.takeLine()
	default:
		return false
	}
	return true
}

func (l *lexer) snowsql() bool {
	switch {
	case l.takeCommand("!source", "!load"):
		l.command(Include, l.takeArgument())
	case l.takeCommand("!system"):
		l.command(Shell, l.takeLine())
	case l.takeCommand("!spool"):
		l.command(Output, l.takeArgument())
	case l.takeCommand("!connect"):
		l.command(Use, l.takeArgument())
	default:
		l.takeLine()
	}
	return true
}
