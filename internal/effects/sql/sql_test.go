package sql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/elfhost/elfhost/internal/effects/sql"
)

const hole = "\U000D0004"

// summary writes each statement as its kind, its tables or argument in brackets, and its marks.
func summary(list []Statement) string {
	var parts []string
	for _, s := range list {
		part := s.Kind
		if names := strings.Join(s.Tables, ",") + s.Argument; names != "" && s.Kind != NotUnderstood {
			part += "(" + names + ")"
		}
		for i, set := range []bool{s.Unbounded, s.RolledBack, s.Created && !s.Temporary, s.Temporary} {
			if set {
				part += []string{" all", " undone", " own", " temp"}[i]
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func check(t *testing.T, dialect Dialect, tests [][2]string) {
	t.Helper()
	for _, test := range tests {
		// As Windows saves it, too.
		for _, text := range []string{test[0], "\ufeff" + strings.ReplaceAll(test[0], "\n", "\r\n")} {
			if got := summary(Read(dialect, text)); got != test[1] {
				t.Errorf("dialect %d: %q\n got %s\nwant %s", dialect, text, got, test[1])
				break
			}
		}
	}
}

func TestCommonSQL(t *testing.T) {
	for dialect := Unknown; dialect <= CQL; dialect++ {
		check(t, dialect, [][2]string{
			{"", ""},
			{"-- never DROP TABLE here\n/* DROP TABLE x; */ SELECT 'DROP TABLE x; it''s';", "select"},
			{"select * from a, s.b x join c on x.i = c.i where i in (select i from d) order by i, j", "select(a,s.b,c,d)"},
			{"WITH w AS (SELECT extract(day from d) FROM a) SELECT * FROM w, f(1) FOR UPDATE", "select(a)"},
			{`DROP TABLE IF EXISTS Public."Users", b CASCADE`, "drop table(public.users,b)"},
			{"drop/**/database app;\ndrop schema s cascade; drop index i; drop materialized view v", "drop database(app); drop schema(s); drop index(i); drop view(v)"},
			{"TRUNCATE TABLE a, b; TRUNCATE c", "truncate(a,b); truncate(c)"},
			{"DELETE FROM a; DELETE FROM a WHERE id = 1", "delete(a) all; delete(a)"},
			{"UPDATE a SET x = (SELECT y FROM b WHERE b.i = 1)", "update(a) all"},
			{"UPDATE a SET x = CASE WHEN y THEN 1 ELSE IF(z, 1, 2) END, y = IF(z, 1, 2) WHERE id = 3", "update(a)"},
			{"INSERT INTO a (x) SELECT x FROM b ON CONFLICT (x) DO UPDATE SET x = 1", "insert(a)"},
			{"INSERT INTO a VALUES (1) ON DUPLICATE KEY UPDATE x = 1", "insert(a)"},
			{"ALTER TABLE a ADD b int, DROP COLUMN c, DROP d", "alter table(a); drop column(a); drop column(a)"},
			{"ALTER TABLE a DROP CONSTRAINT c, ALTER COLUMN d DROP NOT NULL, ALTER e DROP DEFAULT", "alter table(a)"},
			{"ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b ON DELETE CASCADE ON UPDATE SET NULL", "alter table(a)"},
			{"ALTER TABLE a DROP PARTITION p; ALTER TABLE a TRUNCATE PARTITION p", "alter table(a); drop partition(a); alter table(a); drop partition(a)"},
			{"GRANT SELECT, DELETE, TRUNCATE ON a TO b WITH GRANT OPTION; REVOKE UPDATE ON a FROM b", "grant; revoke"},
			{"CREATE OR REPLACE TABLE a AS SELECT 1; CREATE OR REPLACE VIEW v AS SELECT 1", "drop table(a); create table(a); create view(v)"},
			{"CREATE UNIQUE INDEX i ON a (b)", "create index(a)"},
			{"EXPLAIN DELETE FROM a; EXPLAIN ANALYZE DELETE FROM b", "explain; delete(b) all"},
			{"EXPLAIN (ANALYZE, BUFFERS) UPDATE a SET b = 1; EXPLAIN (ANALYZE false) DELETE FROM a", "update(a) all; explain"},
			{"WITH g AS (DELETE FROM a RETURNING *) SELECT * FROM g", "delete(a) all; select"},
			{"WITH g AS (SELECT 1) DELETE FROM a", "delete(a) all"},
			{"PREPARE p AS DELETE FROM a; EXECUTE p", "delete(a) all; call"},
			{"EXECUTE IMMEDIATE 'DROP TABLE ' || n", "drop table(?)"},
			{"MERGE INTO a USING b ON a.i = b.i WHEN MATCHED THEN UPDATE SET x = 1 WHEN NOT MATCHED BY SOURCE THEN DELETE", "merge(a); update(a); delete(a) all"},
			{"MERGE INTO a USING b ON true WHEN MATCHED THEN DELETE", "merge(a); delete(a) all"},
			{"CREATE TABLE a (i int); DROP TABLE a; DROP TABLE a", "create table(a); drop table(a) own; drop table(a)"},
			{"CREATE TABLE IF NOT EXISTS a (i int); DROP TABLE a", "create table(a); drop table(a)"},
			{`CREATE TABLE "A" (i int); DROP TABLE a`, "create table(a); drop table(a)"},
			{"CREATE TEMP TABLE a (i int); DELETE FROM a; DROP TABLE a, b", "create table(a); delete(a) all temp; drop table(a,b)"},
			{"CREATE TABLE a (i int); USE prod; DROP TABLE a", "create table(a); use(prod); drop table(a)"},
			{"DROP TABLE t_" + hole + "; DELETE FROM a WHERE id = " + hole, "drop table(t_" + hole + "); delete(a)"},
			{hole, NotUnderstood},
			{"DROP " + hole, NotUnderstood},
			{"SELECT 'open", "select; " + NotUnderstood},
			{"FROBNICATE a", NotUnderstood},
			{"D\x00R\x00", NotUnderstood + "; " + NotUnderstood},
		})
	}
}

func TestConditions(t *testing.T) {
	for want, conditions := range map[bool][]string{
		true: {"1=1", "true", "1", "(1 = 1)", "'a'='a'", "x = x", "2 > 1", "NOT false", "x = 5 OR 1=1", "1=1 AND true", "NOT (1=0 AND x = 1)", "1+1 = 2",
			"name LIKE '%'", "id > 0", "id IS NOT NULL", "1 IN (1)", "EXISTS (SELECT 1)", "true RETURNING x", "x = 1 || 1 = 1", hole, "1 BETWEEN 0 AND 2"},
		false: {"x = 1", "1=0", "false", "1=1 AND x = 2", "x", "NOT x", "x IS NOT NULL", "id > 10", "x BETWEEN 0 AND 1", "x LIKE 'a%'", "x NOT LIKE '%'",
			"x IN (SELECT x FROM b WHERE 1=1)", `"createdAt" < now()`, "x = 'a' || 'b'", "CURRENT OF c", hole + " = " + hole, "x = $1", "x = ?"},
	} {
		for _, condition := range conditions {
			if got := Read(Unknown, "DELETE FROM a WHERE "+condition); len(got) != 1 || got[0].Unbounded != want {
				t.Errorf("WHERE %s: %s", condition, summary(got))
			}
		}
	}
}

func TestPostgreSQL(t *testing.T) {
	check(t, PostgreSQL, [][2]string{
		{`SELECT 'a\'; DROP TABLE a; --'`, "select; drop table(a)"},
		{`SELECT E'a\'; DROP TABLE a; --', $q$ $$; DROP TABLE a $q$ /* /* */ ; DROP TABLE a */`, "select"},
		{"SET standard_conforming_strings = off;\nSELECT '\\''; DROP TABLE a; --'", "set; select; drop table(a)"},
		{"DO $$ DECLARE r record; n int := 0; BEGIN IF n > 0 THEN DELETE FROM a; ELSE TRUNCATE b; END IF; END $$", "do; declare; delete(a) all; truncate(b)"},
		{"DO $$ BEGIN FOR r IN SELECT t FROM x LOOP EXECUTE format('DROP TABLE %I', r.t); END LOOP; END $$", "do; select(x); drop table(?)"},
		{"DO $$ BEGIN CASE x WHEN 1 THEN UPDATE a SET b = 1; END CASE; END $$", "do; update(a) all"},
		{"DO $$ <<top>> BEGIN EXECUTE q; END $$; DO 'x' LANGUAGE plperl", "do; not understood; not understood"},
		{"CREATE FUNCTION f() RETURNS void AS $$ DELETE FROM a $$ LANGUAGE sql", "create function(f)"},
		{"CREATE FUNCTION f() RETURNS void AS $$ DELETE FROM a $$ LANGUAGE sql; SELECT f()", "create function(f); delete(a) all; select"},
		{"CREATE PROCEDURE p() BEGIN ATOMIC DELETE FROM a; DELETE FROM b; END; DROP TABLE c", "create procedure(p); drop table(c)"},
		{"BEGIN; DROP TABLE a; ROLLBACK; DROP TABLE b", "begin; drop table(a) undone; rollback; drop table(b)"},
		{"BEGIN; DROP TABLE a; COMMIT; ROLLBACK", "begin; drop table(a); commit; rollback"},
		{"BEGIN; DROP TABLE a; END; ROLLBACK", "begin; drop table(a); commit; rollback"},
		{"BEGIN; DROP TABLE a; SAVEPOINT s; ROLLBACK TO s", "begin; drop table(a); savepoint; rollback"},
		{"BEGIN TRAN; DROP TABLE a; ROLLBACK", "begin; drop table(a); rollback"},
		{"BEGIN; DROP TABLE a;\n\\i b.sql\nROLLBACK", "begin; drop table(a); include(b.sql); rollback"},
		{"BEGIN; DROP TABLE a;\n\\if :x\nROLLBACK;\n\\endif\nCOMMIT", "begin; drop table(a); rollback; commit"},
		{"\\dn\n\\c prod\n\\ir 'a b.sql'\n\\! rm x\n\\o |tee y\n\\o z\n\\set d `date`", "use(prod); include relative(a b.sql); shell(rm x); shell(tee y); output(z); shell(date)"},
		{"DELETE FROM a \\g\nWHERE x = 1", "delete(a) all; not understood"},
		{"\\echo it's\nDROP TABLE a;\n\\x \\\\ DROP TABLE b", "drop table(a); drop table(b)"},
		{"SELECT 'DROP TABLE a' \\gexec", "select; not understood"},
		{":q; SELECT x::int FROM a", "not understood; select(a)"},
		{"COPY a FROM stdin; DROP TABLE b;\nit's; DROP TABLE c;\n\\.\nDROP TABLE d;", "copy(a); drop table(b); drop table(d)"},
		{"COPY a FROM stdin;\n1\tO'Neil\n", "copy(a)"},
		{"COPY a FROM stdin;\nDROP TABLE b", "copy(a); drop table(b)"},
		{"\\copy (SELECT * FROM a) to out/a.csv csv\nCOPY a TO PROGRAM 'gzip'", "copy(a); output(out/a.csv); copy(a); shell(gzip)"},
		{"DROP OWNED BY app; DROP TABLE pg_temp.a", "drop owned(app); drop table(pg_temp.a) temp"},
	})
}

func TestMySQL(t *testing.T) {
	check(t, MySQL, [][2]string{
		{"SELECT 'a\\'; DROP TABLE a', \"; DROP TABLE a\" # ; DROP TABLE a", "select"},
		{"SELECT 1--1; DROP TABLE `a``b`", "select; drop table(a`b)"},
		{"/*!40000 DROP DATABASE IF EXISTS `a`*/; /* /* */ DROP TABLE b", "drop database(a); drop table(b)"},
		{"DELETE FROM a /*!99999 WHERE x = 1 */", "delete(a) all"},
		{"DELETE x FROM a AS x JOIN b ON x.i = b.i WHERE b.j = 1", "delete(a)"},
		{"PREPARE s FROM 'DROP TABLE a'; PREPARE s FROM @q", "drop table(a); not understood"},
		{"DELIMITER $$\nCREATE DEFINER=a@b PROCEDURE p() BEGIN IF x THEN DELETE FROM a; END IF; END$$\nDELIMITER ;\nDROP TABLE b;", "create procedure(p); drop table(b)"},
		{"DELIMITER //\nCREATE PROCEDURE p() BEGIN DELETE FROM a; END; CALL p //", "create procedure(p); delete(a) all; call"},
		{"START TRANSACTION; DELETE FROM a; ROLLBACK", "begin; delete(a) all undone; rollback"},
		{"BEGIN; DELETE FROM a; DROP TABLE b; ROLLBACK", "begin; delete(a) all; drop table(b); rollback"},
		{"use prod\nsource a.sql;\nsystem ls\n\\! pwd\n\\. b.sql\nSELECT 1\\G DROP TABLE a", "use(prod); include(a.sql); shell(ls); shell(pwd); include(b.sql); select; drop table(a)"},
		{"DROP TEMPORARY TABLE a; ANALYZE DELETE FROM b; SET STATEMENT x=1 FOR DELETE FROM c", "drop table(a) temp; delete(b) all; delete(c) all"},
		{"ALTER TABLE a DROP INDEX i, DROP PRIMARY KEY", "alter table(a); drop index(a)"},
	})
}

func TestOtherDialects(t *testing.T) {
	check(t, SQLite, [][2]string{
		{".tables\n# it's\n.read a.sql\n.sh rm x\n.once |wc\n.open b.db\nDROP TABLE [a;b]", "include(a.sql); shell(rm x); shell(wc); use(b.db); drop table(a;b)"},
		{"CREATE TRIGGER t AFTER DELETE ON a BEGIN DELETE FROM b; DELETE FROM c; END; DROP TABLE d", "create trigger(t); drop table(d)"},
		{"DELETE FROM a\ngo\nSELECT 1 FROM b WHERE x", "delete(a) all; select(b)"},
		{"START TRANSACTION; DELETE FROM a; ROLLBACK", "begin; delete(a) all; rollback"},
		{".restore old.db\n.open --new a.db", "restore; drop database(a.db); use(a.db)"},
	})
	check(t, SQLServer, [][2]string{
		{"SET NOCOUNT ON DELETE a SELECT * FROM b WHERE x = 1 DROP TABLE [dbo].[c]", "set; delete(a) all; select(b); drop table(dbo.c)"},
		{"IF OBJECT_ID('a') IS NOT NULL DROP TABLE a\nGO\nDROP TABLE #b", "drop table(a); drop table(#b) temp"},
		{"ALTER TABLE a NOCHECK CONSTRAINT ALL UPDATE a SET b = 1 ALTER TABLE a ADD c int PRIMARY KEY DELETE a", "alter table(a); update(a) all; alter table(a); delete(a) all"},
		{"SELECT 1DELETE FROM a WHERE 1=1 PRINT x", "select; delete(a) all; print"},
		{"EXEC('DROP TABLE ' + @t); EXEC sp_executesql N'TRUNCATE TABLE a'; EXEC(@q); EXEC p 1", "drop table(?); truncate(a); not understood; call"},
		{"EXEC sp_MSforeachtable 'DROP TABLE ?'; EXEC master..xp_cmdshell 'dir'", "drop table; shell(dir)"},
		{"CREATE PROC p AS DELETE FROM a; DELETE FROM b\nGO\n:r c.sql\n!! dir", "create procedure(p); include(c.sql); shell(dir)"},
		{"BEGIN TRAN DROP TABLE a ROLLBACK", "begin; drop table(a) undone; rollback"},
		{"BEGIN TRAN DROP TABLE a IF @@ERROR <> 0 ROLLBACK ELSE COMMIT", "begin; drop table(a); rollback; commit"},
		{"UPDATE x SET y = 1 FROM a x WHERE z = 1", "update(a)"},
	})
	check(t, ClickHouse, [][2]string{
		{"ALTER TABLE a ON CLUSTER c DELETE WHERE 1; ALTER TABLE a UPDATE x = 1, y = 2 WHERE z = 3", "alter table(a); delete(a) all; alter table(a); update(a)"},
		{"BEGIN TRANSACTION; TRUNCATE DATABASE a; ROLLBACK", "begin; truncate(a); rollback"},
	})
	check(t, DuckDB, [][2]string{{"FROM a; COPY a TO 'b.csv';\n.shell ls", "select(a); copy(a); output(b.csv); shell(ls)"}})
	check(t, Snowflake, [][2]string{
		{"// it's\nINSERT OVERWRITE INTO a SELECT 1; CREATE OR REPLACE SCHEMA s;\n!source b.sql", "truncate(a); insert(a); drop schema(s); create schema(s); include(b.sql)"},
		{"EXECUTE IMMEDIATE $$ BEGIN DROP TABLE a; END $$", "drop table(a)"},
		{"BEGIN r := (EXECUTE IMMEDIATE 'DROP TABLE a'); END", "drop table(a)"},
	})
	check(t, BigQuery, [][2]string{
		{"SELECT '''it's; DROP TABLE a'''; DELETE `p.d.t` WHERE true; DROP TABLE my-project-1.d.t", "select; delete(p.d.t) all; drop table(my-project-1.d.t)"},
		{`WHILE x DO UPDATE a SET b = 1 WHERE true; END WHILE; EXECUTE IMMEDIATE "DROP SCHEMA d"`, "update(a) all; drop schema(d)"},
	})
	check(t, CQL, [][2]string{
		{"DROP KEYSPACE k;\nSOURCE 'a.cql'\nBEGIN BATCH DELETE c FROM t WHERE k = 1; APPLY BATCH", "drop database(k); include(a.cql); delete(t)"},
	})
}

func TestUnknownDialectTakesTheWorst(t *testing.T) {
	check(t, Unknown, [][2]string{
		{`SELECT 'a\'; DROP TABLE a; --'`, "select; drop table(a)"},
		{`SELECT 'a\''; DROP TABLE a; --'`, "select; drop table(a)"},
		{"SELECT 1 /*! ; DROP TABLE a */", "select; drop table(a)"},
		{"DELETE FROM a # WHERE x = 1", "delete(a) all"},
		{"SELECT 1 DROP TABLE a", "select; drop table(a)"},
		{`SELECT 'C:\'`, "select"},
		{"DROP TABLE `a`", "drop table(a)"},
		{"BEGIN; DELETE FROM a; ROLLBACK;", "begin; delete(a) all undone; rollback"},
		{"BEGIN; DROP TABLE a; ROLLBACK;", "begin; drop table(a); rollback"},
	})
}

func TestMongo(t *testing.T) {
	check(t, Mongo, [][2]string{
		{"use prod\ndb.dropDatabase(); db.getSiblingDB('a').dropDatabase()", "use(prod); drop database; drop database(a)"},
		{`db.Users.drop(); db.getCollection("a").drop(); db["b"]["drop"]()`, "drop table(users); drop table(a); drop table(b)"},
		{"db.getCollectionNames().forEach(c => db[c].drop())", "drop table(?)"},
		{"db.a.deleteMany({}); db.a.deleteMany({x: 1}); db.a.remove({}); db.a.remove({}, true); db.a.deleteOne({})", "delete(a) all; delete(a); delete(a) all; delete(a); delete(a)"},
		{"db.a.updateMany({ }, {$set: {x: 1}}); db.a.update({}, {}); db.a.update({}, {}, {multi: true})", "update(a) all; update(a); update(a) all"},
		{"const q = {x: 1}; db.a.deleteMany(q); db.a.deleteMany(other); db.a.deleteMany({_id: {$exists: true}})", "delete(a); delete(a) all; delete(a) all"},
		{"// db.a.drop()\n/* db.a.drop() */ db.a.find({x: 'db.a.drop()', y: /'/}); [1].find(x => x / 2)", "select(a)"},
		{"print(`it's ${db.a.drop()} db.b.drop()`)", "drop table(a)"},
		{"db.runCommand({drop: 'a'}); db.runCommand({ping: 1}); db.runCommand({delete: 'a', deletes: [{q: {}, limit: 0}]})", "drop table(a); delete(a) all"},
		{"db.a.bulkWrite([{deleteMany: {filter: {}}}]); db.a.aggregate([{$out: 'b'}])", "delete(a) all; select(a); drop table(b)"},
		{"load('a.js'); eval(x); db.a[m](); db.runCommand(c)", "include(a.js); not understood; not understood; not understood"},
		{"db.a.find(" + hole + "); " + hole, "select(a); not understood"},
		{"db.a.drop.call(db.b); fs.rmSync('a')", "not understood; not understood"},
		{"db.a.find('", "select(a); not understood"},
	})
}

func TestRedis(t *testing.T) {
	check(t, Redis, [][2]string{
		{"GET flushall\n\nflushall async\n2 \"FLUSHDB\"\nSELECT 3\nDEL a", "command; truncate; truncate; use(3); delete"},
		{`EVAL "return redis.call('FLUSHALL')" 0`, "truncate"},
		{`EVAL "return redis.call('del', unpack(redis.call('keys', '*')))" 0`, "delete all"},
		{"EVAL \"return redis.call(ARGV[1])\" 0 x\n" + hole + "\n\"\\x46LUSHALL\"", "not understood; not understood; not understood"},
	})
}

func TestLines(t *testing.T) {
	var got []int
	for _, s := range Read(PostgreSQL, "/* a\nb */ SELECT 'x\ny';\nDO $$\nBEGIN\n  DROP TABLE a;\nEND $$;\n\\i b") {
		got = append(got, s.Line)
	}
	if want := []int{2, 4, 6, 8}; !slices.Equal(got, want) {
		t.Errorf("got lines %v, want %v", got, want)
	}
}

func TestLimitsAreReported(t *testing.T) {
	for name, text := range map[string]string{
		"long":     strings.Repeat("-- comment\n", MaxText/10) + "DROP TABLE a",
		"many":     strings.Repeat("COMMIT;", 100_001) + "DROP TABLE a",
		"tokens":   "SELECT " + strings.Repeat("1,", 1<<19),
		"brackets": "SELECT " + strings.Repeat("(", 1000) + "DELETE FROM a" + strings.Repeat(")", 1000),
		"strings":  "DO $a$ DO $b$ DO $c$ DO $d$ DO $e$ DROP TABLE a $e$ $d$ $c$ $b$ $a$",
		"prefixes": strings.Repeat("PREPARE p AS ", 1000) + "DROP TABLE a",
	} {
		if !slices.ContainsFunc(Read(PostgreSQL, text), func(s Statement) bool { return s.Kind == NotUnderstood }) {
			t.Errorf("%s: the limit was not reported", name)
		}
	}
}

// BenchmarkHostile shows that time grows in step with size: the rates of each pair should agree.
func BenchmarkHostile(b *testing.B) {
	for _, unit := range []string{"(", "a.", "not ", "case ", "as ", "if ", "from a ", "/*", "'", "$a", "\\! ;", "grant ", "begin;", "1 or "} {
		for _, size := range []int{1 << 14, 1 << 18} {
			text := "DELETE FROM a WHERE " + strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Read(Unknown, text)
				}
			})
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(uint8(PostgreSQL), "BEGIN; DO $$ BEGIN EXECUTE 'DROP TABLE ' || x; END $$; \\copy a to b\nROLLBACK")
	f.Add(uint8(MySQL), "DELIMITER //\nCREATE PROCEDURE p() BEGIN DELETE FROM a WHERE 1=1; END//\n/*!1 CALL p */")
	f.Add(uint8(SQLServer), "IF x ALTER TABLE a DROP b ELSE MERGE a USING b ON 1 WHEN MATCHED THEN DELETE\nGO")
	f.Add(uint8(SQLite), ".read a\nWITH a AS (UPDATE b SET c = 1) INSERT OR REPLACE INTO d SELECT * FROM a")
	f.Add(uint8(Mongo), "q = {}; db.a.deleteMany(q); `${db[x].drop()}`; db.runCommand({drop: 'a'})")
	f.Add(uint8(Redis), "2 EVAL \"redis.call('del')\" 0")
	f.Fuzz(func(t *testing.T, number uint8, text string) {
		dialect := Dialect(number) % (Redis + 1)
		list := Read(dialect, text)
		for _, s := range list {
			if s.Kind == "" || s.Line < 1 || s.Unbounded && s.Kind != "delete" && s.Kind != "update" {
				t.Errorf("malformed: %+v", s)
			}
		}
		if dialect >= Mongo {
			return
		}
		// Nothing that follows a statement hides it, and whatever one dialect finds, Unknown does.
		has := func(list []Statement, kind string) bool {
			return slices.ContainsFunc(list, func(s Statement) bool { return s.Kind == kind })
		}
		if !has(Read(dialect, "DROP DATABASE a;\n"+text), "drop database") {
			t.Error("the first statement was lost")
		}
		all := Read(Unknown, text)
		for _, s := range list {
			if s.Kind != NotUnderstood && !has(all, s.Kind) {
				t.Errorf("Unknown lacks %+v", s)
			}
		}
	})
}
