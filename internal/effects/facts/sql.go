package facts

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/sql"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// Past maxStatements in a call, or maxTables in a statement, only kinds are kept.
	maxStatements, maxTables = 500, 64
	// maxFedFiles is as many files as the report remembers of one command's output.
	maxFedFiles = 16
)

// session follows the SQL that one command runs.
type session struct {
	*command.Evaluator
	dialect  sql.Dialect
	call     command.Call
	database string
	// script is the file and line of the command, if it stands in one.
	script string
	fact   func(name string, values ...string)
	// seen holds the files that have been read, and the statements that have been recorded.
	seen map[string]bool
}

func (s *session) isNew(key ...any) bool {
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	count := len(s.seen)
	s.seen[fmt.Sprintln(key...)] = true
	return len(s.seen) > count
}

// stream reads text in which a line may start with unknown text that stands for files, as after cat or "<".
func (s *session) stream(code string) {
	start, at := 0, 0
	for line := range strings.Lines(code) {
		for rest := line; text.Index(rest) == 0 && s.Report.Spend(1, 0); rest = rest[text.HoleSize:] {
			programs, files := s.Report.Upstream(rest[:text.HoleSize])
			if len(files) == 0 || len(files) >= maxFedFiles || slices.ContainsFunc(programs, func(name string) bool { return !slices.Contains(passers, name) }) {
				break
			}
			hole := at + len(line) - len(rest)
			s.read(code[start:hole], "")
			start = hole + text.HoleSize
			for _, file := range files {
				s.file(file, s.Report.ReadFedText)
			}
		}
		at += len(line)
	}
	s.read(code[start:], "")
}

// passers print their files as they are.
var passers = []string{"cat", "pv", "tee", "type", "get-content", "gc"}

// include reads a file that the client opens.
func (s *session) include(dir, name string) {
	content, written := s.call.Input, true
	if name = s.Report.Tilde(name); name != "-" && name != "/dev/stdin" {
		s.Report.Path(report.Place{Dir: dir}, name, report.Use{Op: sdk.Read})
		content, written = s.Report.Content(report.Place{Dir: dir}, name)
	}
	if !written {
		s.file(disk.Clean(disk.Join(dir, name)), s.Report.ReadText)
	} else if s.isNew(dir, name, s.database) && s.Report.Enter() {
		defer s.Report.Leave()
		s.stream(content.Text)
	}
}

func (s *session) file(name string, readText func(string, int) (string, error)) {
	if !s.isNew(name, s.database) || !s.Report.Enter() {
		return
	}
	defer s.Report.Leave()
	content, err := readText(name, sql.MaxText)
	if s.Report.Unescaped("", content); s.dialect == sql.Redis && path.Ext(name) == ".lua" {
		content = "eval " + strconv.Quote(content)
	}
	s.read(content, name)
	made := func(a sdk.Access) bool { return a.Op == sdk.Write && disk.Within(name, a.Path) }
	if !text.Known(name) {
		s.record(sql.Statement{Kind: sql.NotUnderstood}, s.Report.From)
	} else if err != nil && (!errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(s.Report.Effects.Accesses, made)) {
		s.record(sql.Statement{Kind: sql.NotUnderstood}, name+":"+strconv.Itoa(1+strings.Count(content, "\n")))
	}
}

// read follows code, which is the call's own if it has no file.
func (s *session) read(code, file string) {
	r := s.Report
	if (s.dialect == sql.SQLite || s.dialect == sql.DuckDB) && file == "" { // for the files that it names, as in readfile('x')
		s.Evaluate(command.Script{Call: s.call, Language: program.SQL, Code: code})
	}
	outer := r.From
	defer func() { r.From = outer }()
	for _, statement := range sql.Read(s.dialect, code) {
		if file != "" {
			r.From = file + ":" + strconv.Itoa(statement.Line)
		}
		switch argument, dir := statement.Argument, s.call.Place.Dir; statement.Kind {
		case sql.IncludeRelative, sql.Include:
			if statement.Kind == sql.IncludeRelative && file != "" {
				dir = disk.Parent(file)
			}
			s.include(dir, argument)
		case sql.Shell:
			s.Evaluate(command.Script{Call: command.Call{Place: s.call.Place, Env: s.call.Env, Elevated: s.call.Elevated}, Language: program.Bash, Code: argument})
		case sql.Output:
			r.Path(s.call.Place, r.Tilde(argument), report.Use{Op: sdk.Write})
		case sql.Use, "attach": // after which a table may be in either database
			if argument != "-" {
				s.database, _ = splitAddress(argument)
			}
		default:
			s.record(statement, r.From)
		}
	}
}

func (s *session) record(found sql.Statement, from string) {
	r, database := s.Report, s.databaseOf(found)
	statement := sdk.Statement{Kind: found.Kind, Unbounded: found.Unbounded, Undone: found.RolledBack || found.Temporary}
	if found.Kind == sql.NotUnderstood {
		statement.Kind = "unknown"
	}
	if len(r.Effects.SQL) < maxStatements {
		statement.Database = text.Clip(r.Holes.Show(database), report.MaxPath)
		for _, table := range found.Tables[:min(len(found.Tables), maxTables)] {
			statement.Tables = append(statement.Tables, r.Holes.Show(table))
		}
	}
	// A script has unknowns, as any program does. A file of SQL that cannot be read is another matter.
	excused := found.Kind == sql.NotUnderstood && from != "" && from == s.script
	if !s.isNew(statement, database, excused) || !r.Spend(1, 0) {
		return
	}
	if s.fact(sdk.FactSQL, statement.Action()); !statement.Undone && !excused && !s.isScratch(database) {
		s.fact(sdk.FactSQLLasting, statement.Action())
	}
	statement.From = from
	r.Effects.SQL = append(r.Effects.SQL, statement)
}

// databaseOf returns the database that a statement works in, which its names may give. It is empty if they differ.
func (s *session) databaseOf(statement sql.Statement) string {
	hasSchemas := !slices.Contains([]sql.Dialect{sql.MySQL, sql.ClickHouse, sql.CQL, sql.Mongo, sql.BigQuery}, s.dialect)
	database := s.database
	for i, name := range statement.Tables {
		parts, own := strings.Split(name, "."), s.database
		if strings.HasSuffix(statement.Kind, " database") || !hasSchemas && strings.HasSuffix(statement.Kind, " schema") {
			own = name
		} else if hasSchemas && len(parts) > 2 {
			own = parts[len(parts)-3]
		} else if !hasSchemas && len(parts) > 1 {
			own = parts[len(parts)-2]
		}
		if i > 0 && own != database {
			return ""
		}
		database = own
	}
	return database
}

// isScratch reports whether a database's name says that it is for tests, or its file is missing or temporary.
func (s *session) isScratch(database string) bool {
	r := s.Report
	if disk.IsAbs(database) && text.Known(database) && !r.IsRemote() {
		_, err := r.Disk.ReadFile(database, 0)
		inTemp := func(temp string) bool { return disk.Within(database, temp) && !disk.Within(database, r.RealHome) }
		if errors.Is(err, fs.ErrNotExist) || !r.Effects.InWorkspace(database) && slices.ContainsFunc(r.Effects.Temp, inTemp) {
			return true
		}
	}
	return scratchName().MatchString(r.Holes.Show(database[strings.LastIndexByte(database, '/')+1:]))
}

// ToolSQL follows the SQL that a tool is given. The tool becomes a command, so that rules on commands' facts hold for it too.
func ToolSQL(e *command.Evaluator, at report.Place, tool string, dialect sql.Dialect, database, code string) {
	position := e.Report.Command(sdk.Command{Program: strings.ToLower(tool)}, text.Words(tool), at, nil)
	run := session{Evaluator: e, dialect: dialect, call: command.Call{Place: at}}
	run.fact = func(name string, values ...string) { e.Report.Fact(position, name, values...) }
	run.database, _ = splitAddress(database)
	run.read(code, "")
}

var statementStart = lazy.Regexp(`(?im)(^|;|\*/|[()])\s*(select\s[^;]*\bfrom\s|(create|alter|drop)\s+(or replace\s+)?(table|database|schema|owned)\s|` +
	`insert\s+into\s|merge\s+into\s|delete\s+from\s|update\s+\S+\s+(\w+\s+){0,2}set\s|truncate\s+(table\s|\S+\s*([;,]|$|cascade|restart)))`)

// LooksLikeSQL tells statements from prose and search terms.
func LooksLikeSQL(code string) bool { return statementStart().MatchString(code) }
