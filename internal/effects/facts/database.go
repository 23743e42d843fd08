package facts

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/sql"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// client is a program that works on a database. Its row in the program table says which arguments are SQL.
type client struct {
	// names are separated by commas, and may have subcommands.
	names   string
	dialect sql.Dialect
	// database and host are the variables that stand in for those arguments, the strongest first.
	database, host string
	// noSQL marks one whose input is not SQL.
	noSQL bool
}

const projectVariables = "DATABASE_URL DB_URL DB_DATABASE DB_NAME FLYWAY_URL GOOSE_DBSTRING RAILS_ENV MIX_ENV APP_ENV NODE_ENV FLASK_ENV DJANGO_SETTINGS_MODULE ASPNETCORE_ENVIRONMENT"

var clients = []client{
	{names: "psql, pgcli, cockroach sql, heroku pg:psql, heroku psql", dialect: sql.PostgreSQL, database: "PGDATABASE", host: "PGHOST"},
	{names: "dropdb, createdb, pg_dump, pg_dumpall, pg_restore", database: "PGDATABASE", host: "PGHOST", noSQL: true},
	{names: "mysql, mariadb, mycli", dialect: sql.MySQL, host: "MYSQL_HOST"},
	{names: "mysqldump, mariadb-dump, mysqladmin, mariadb-admin, mongodump, mongorestore", noSQL: true},
	{names: "sqlite3, sqlite, litecli, wrangler d1 execute, turso db shell", dialect: sql.SQLite},
	{names: "duckdb", dialect: sql.DuckDB},
	{names: "sqlcmd, invoke-sqlcmd", dialect: sql.SQLServer, database: "SQLCMDDBNAME", host: "SQLCMDSERVER"},
	{names: "clickhouse-client, clickhouse client", dialect: sql.ClickHouse, host: "CLICKHOUSE_HOST"},
	{names: "cqlsh", dialect: sql.CQL, host: "CQLSH_HOST"},
	{names: "snowsql, snow sql", dialect: sql.Snowflake},
	{names: "bq query", dialect: sql.BigQuery},
	{names: "mongo, mongosh", dialect: sql.Mongo},
	{names: "redis-cli, valkey-cli, keydb-cli", dialect: sql.Redis},
	{names: "usql, prisma db execute, manage.py dbshell, django-admin dbshell, django dbshell, rails dbconsole, rails db", database: projectVariables},
	{names: "prisma, manage.py, django-admin, django, rails, rake, artisan, console, ace, alembic, flask, flyway, liquibase, sequelize, sequelize-cli, knex, typeorm, " +
		"typeorm-ts-node-commonjs, typeorm-ts-node-esm, mikro-orm, drizzle-kit, supabase, mix, dotnet ef, dotnet-ef, goose, migrate, dbmate, sqlx, diesel, sea-orm-cli, atlas, phinx, wp, drush",
		database: projectVariables, noSQL: true},
}

// runners start a tool that is named by their first operand: python manage.py, yarn prisma, php artisan.
var runners = strings.Fields("python python3 py php sail symfony ruby spring node yarn pnpm bun cargo")

// withDatabases adds the inspectors of clients and runners to those that the programs already have.
func withDatabases(inspectors map[string]command.Inspector) map[string]command.Inspector {
	add := func(name string, inspect command.Inspector) {
		earlier := inspectors[name]
		inspectors[name] = func(e *command.Evaluator, s command.Subject) {
			if inspect(e, s); earlier != nil {
				earlier(e, s)
			}
		}
	}
	byName, programs := map[string]client{}, map[string]bool{}
	for _, c := range clients {
		for name := range strings.SplitSeq(c.names, ", ") {
			byName[name], programs[strings.Fields(name)[0]] = c, true
		}
	}
	for name := range programs {
		add(name, func(e *command.Evaluator, s command.Subject) {
			if c := cmp.Or(byName[s.Command.Name()], byName[name]); c.names != "" {
				c.inspect(e, s)
			}
		})
	}
	for _, name := range runners {
		add(name, func(e *command.Evaluator, s command.Subject) {
			followTool(e, s, programs)
			inspectCode(e, s)
		})
	}
	return inspectors
}

func followTool(e *command.Evaluator, s command.Subject, tools map[string]bool) {
	words := s.Line.Operands
	if len(words) > 2 && words[0].Text == "workspace" {
		words = words[2:]
	}
	if len(words) > 1 && words[0].Text == "run" {
		words = words[1:]
	}
	if call := s.Call; len(words) > 0 && tools[program.Name(words[0].Text)] && len(s.Line.Subcommands) == 0 {
		call.Args = slices.Concat(text.Words(program.Name(words[0].Text)), call.Args[slices.Index(call.Args, words[0])+1:])
		e.Follow(call)
	}
}

// inspectCode reads the literal SQL in python -c and node -e.
func inspectCode(e *command.Evaluator, s command.Subject) {
	for _, value := range s.Line.Values {
		if value.Role != program.Code || strings.Contains(value.Text, ":memory:") {
			continue
		}
		run := session{Evaluator: e, call: s.Call, fact: s.Fact, script: e.Report.From}
		if name := firstGroup(connects(), value.Text); name != "" {
			run.database, _, _ = e.Report.Disk.Resolve(disk.Join(s.Call.Place.Dir, name), true)
		}
		for _, call := range executes().FindAllStringSubmatch(value.Text, -1) {
			if code := strings.Join(call[1:], ""); LooksLikeSQL(code) {
				run.read(code, "")
			}
		}
	}
}

func (c client) inspect(e *command.Evaluator, s command.Subject) {
	run := session{Evaluator: e, dialect: c.dialect, call: s.Call, fact: s.Fact, script: e.Report.From, database: c.target(e, s)}
	s.Fact(sdk.FactDatabase, map[bool]string{true: "scratch", false: "lasting"}[run.isScratch(run.database)])
	if c.noSQL || s.Line.Traits.Has(program.Dry|program.Info) {
		return
	}
	readsInput, words := true, []string(nil)
	for _, value := range s.Line.Values {
		switch {
		case value.Role == program.Code && value.Operand && c.dialect == sql.Redis:
			words = append(words, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value.Text)+`"`)
		case value.Role == program.Code:
			run.stream(value.Text)
		case value.Role == program.Script, c.dialect == sql.Mongo && path.Ext(value.Text) == ".js":
			run.include(s.Call.Place.Dir, value.Text)
		default:
			continue
		}
		readsInput = readsInput && slices.Contains([]string{"-cmd", "-init", "--init-command"}, value.Flag) // otherwise the input is data
	}
	if run.read(strings.Join(words, " "), ""); readsInput {
		run.stream(s.Call.Input.Text)
	}
}

// target returns the name or file of the command's database, and records its host. Of several, one that is not scratch counts.
func (c client) target(e *command.Evaluator, s command.Subject) string {
	var addresses []string
	for _, value := range s.Line.Values {
		switch isFile := value.Role == program.Update || value.Role == program.Read && value.Operand && !c.noSQL; {
		case isFile && !notAFile().MatchString(value.Text) && text.Index(value.Text) != 0:
			name, _, _ := strings.Cut(strings.TrimPrefix(value.Text, "file:"), "?")
			resolved, _, _ := e.Report.Disk.Resolve(disk.Join(s.Call.Place.Dir, e.Report.Tilde(name)), true)
			return resolved
		case isFile, value.Role == program.Origin && path.Ext(value.Text) != ".js", value.Role == program.Guess && isAddress().MatchString(value.Text):
			addresses = append(addresses, value.Text)
		case c.dialect == sql.SQLServer && slices.Contains([]string{"-S", "--server", "-serverinstance"}, value.Flag):
			s.Contacts(strings.Split(strings.TrimPrefix(value.Text, "tcp:"), ",")[0])
		}
	}
	settings := strings.Join(slices.Concat(s.Call.Env, text.Texts(s.Line.Operands)), "\n") // rake takes them as operands too
	for name := range strings.FieldsSeq(c.database) {
		if value := setting(settings, name); value != "" && (addresses == nil || name == "DATABASE_URL" && !isAddress().MatchString(addresses[0])) {
			addresses = append(addresses, value)
		}
	}
	for _, access := range e.Report.Effects.Accesses { // dotenv -e .env.test -- prisma
		if addresses == nil && c.database == projectVariables && access.Purpose == sdk.AsCredential && strings.HasPrefix(path.Base(access.Path), ".env.") {
			addresses = []string{path.Ext(access.Path)[1:]}
		}
	}
	if host := s.Command.Env[c.host]; !s.Line.Has(program.Host) {
		s.Contacts(host)
	}
	database := map[bool]string{true: ":memory:"}[slices.Contains([]string{"sqlite3", "sqlite", "duckdb"}, s.Command.Program)]
	for i, address := range addresses {
		name, host := splitAddress(address)
		if s.Contacts(host); text.Index(address) == 0 && !s.Line.Has(program.Host) {
			s.Fact(sdk.FactHost, sdk.Undetermined)
		}
		if i == 0 || !scratchName().MatchString(e.Report.Holes.Show(name)) {
			database = name
		}
	}
	return database
}

var (
	isAddress   = lazy.Regexp(`://|^(file|sqlite):|dbname=|@\S*/`)
	notAFile    = lazy.Regexp(`:memory:|^md:|^[^/]+://`)
	namedPart   = lazy.Regexp(`(?i)(?:^|[\s;?&])(?:dbname|database|databasename|initial catalog)=['"]?([^\s;&'"]+)`)
	hostPart    = lazy.Regexp(`(?i)(?:^|[\s;?&])(?:host|hostaddr|server|data source)=['"]?(?:tcp:)?([^\s;&,'"]+)`)
	urlParts    = lazy.Regexp(`^(?:[\w+:]+://)?(?:.*@)?([^/?;=]*)(?:/([^?;]*))?(?:[?;]|$)`)
	connects    = lazy.Regexp(`(?:connect|Database|sqlite3['"]\))\(['"]([^'":]+\.(?:db|sqlite3?|duckdb))['"]`)
	executes    = lazy.Regexp(`\.(?:execute\w*|exec|query|raw)\((?:text\()?(?:"([^"]+)"|'([^']+)'|\x60([^\x60]+)\x60)\s*[,)]`)
	scratchName = lazy.Regexp(`(?i)(^|[^a-z])(tests?|testing|tmp|temp|scratch)(db)?([^a-z]|$)|^:memory:$`)
)

// splitAddress returns the database and the host in a name, a URL or a list of settings, and never the password.
func splitAddress(address string) (name, host string) {
	if parts := urlParts().FindStringSubmatch(address); parts != nil && strings.ContainsAny(address, "/@") {
		name, host = parts[2][strings.LastIndexByte(parts[2], '/')+1:], strings.Trim(strings.TrimPrefix(parts[1], "tcp("), ")")
	} else if !strings.Contains(address, "=") {
		name = address
	}
	if strings.HasPrefix(address, "file:") || strings.HasPrefix(address, "sqlite:") {
		host = ""
	}
	return cmp.Or(firstGroup(namedPart(), address), name), cmp.Or(firstGroup(hostPart(), address), host)
}

func firstGroup(pattern *regexp.Regexp, s string) string {
	return append(pattern.FindStringSubmatch(s), "", "")[1]
}
