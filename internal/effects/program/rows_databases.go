package program

const (
	postgresFlags = "host: -h --host; origin: -d --dbname; text: -p --port -U --username; "
	mysqlFlags    = "host: -h --host; ?secret: -p --password; origin: -D --database; text: -u --user -P --port -S --socket --protocol --default-character-set; "
	mongoFlags    = "host: --host; secret: -p --password; text: -u --username --port --authenticationDatabase; "
)

// databaseRows are database clients, and the tools that manage a project's schema. In them, code is
// SQL, a script is a file of it, an origin is a database's name or address, and an update is its file.
var databaseRows = []Row{
	{Names: "psql, pgcli, usql", Operands: "origin text",
		Flags: postgresFlags + "code: -c --command; script: -f --file; write: -o --output -L --log-file; text: -v --set --variable -P --pset -F -R -T", Is: "allletters"},
	{Names: "dropdb, createdb", Operands: "origin text", Flags: postgresFlags + "text: --maintenance-db -O -T -E; switch: --if-exists --force -f -e -i -w"},
	{Names: "pg_dump, pg_dumpall", Operands: "origin", Flags: postgresFlags + "write: -f --file; text: -F --format -t --table -T -n -N -j -Z", Is: "allletters"},
	{Names: "pg_restore", Operands: "read", Flags: postgresFlags + "write: -f --file; text: -F --format -t --table -n -j --jobs; switch: -c --clean -C -O"},
	{Names: "cockroach sql", Flags: postgresFlags + "origin: --url --database; code: -e --execute; script: -f --file"},
	{Names: "mysql, mariadb, mycli", Operands: "origin...", Flags: mysqlFlags + "code: -e --execute --init-command"},
	{Names: "mysqldump, mariadb-dump, mysqladmin, mariadb-admin", Operands: "text origin...", Flags: mysqlFlags + "write: --result-file; switch: -f --force"},
	{Names: "sqlite3, sqlite, duckdb, litecli", Operands: "update code...", Is: "long adds",
		Flags: "code: -cmd -c -s -e; script: -init -f; text: -separator -newline -nullvalue -vfs -mmap -maxsize -escape; " +
			"switch: -header -noheader -column -csv -json -line -list -box -table -markdown -batch -bail -echo",
		Modes: []Row{{If: "-readonly --readonly", Operands: "read code..."}}},
	{Names: "sqlcmd", Flags: "code: -Q -q --query; script: -i --input-file; write: -o; origin: -d --database-name; secret: -P; text: -S --server -U -v -h -s"},
	{Names: "invoke-sqlcmd", Operands: "code", Is: "windows",
		Flags: "code: -query; script: -inputfile; origin: -database -connectionstring; secret: -password; text: -serverinstance -username -variable -querytimeout"},
	{Names: "clickhouse-client, clickhouse client", Operands: "origin", Flags: "host: -h --host; code: -q --query; script: --queries-file; origin: -d --database; text: -u --user --port"},
	{Names: "cqlsh", Operands: "host text", Flags: "code: -e --execute; script: -f --file; origin: -k --keyspace; secret: -p --password; text: -u --username"},
	{Names: "snowsql, snow sql", Flags: "code: -q --query; script: -f --filename; origin: -d --dbname --database; host: -h --host; text: -a -u -c -s -w -r -o -D"},
	{Names: "bq query", Operands: "code...", Flags: "dry: --dry_run; origin: --dataset_id; text: --format --project_id --location --parameter --destination_table -n --max_rows"},
	{Names: "mongo, mongosh", Operands: "origin script...", Flags: mongoFlags + "code: --eval; script: -f --file; switch: --quiet"},
	{Names: "mongodump, mongorestore", Operands: "guess...", Flags: mongoFlags + "host: -h; origin: -d --db --uri --nsInclude"},
	{Names: "redis-cli, valkey-cli, keydb-cli", Operands: "code...", Is: "noguess",
		Flags: "host: -h; url: -u; secret: -a --pass; text: -p -n -s -r -i --user --pattern --cacert --cert --sni; read: --key; script: --eval"},
	{Names: "wrangler d1 execute", Operands: "origin", Flags: "code: --command; script: --file; text: -e --env -c --config; switch: --local --remote --json -y --yes"},
	{Names: "turso db shell", Operands: "origin code"},
	{Names: "heroku pg:psql, heroku psql", Flags: "code: -c --command; script: -f --file; text: -a --app"},
	{Names: "prisma db execute", Flags: "script: --file; origin: --url; read: --schema"},
	{Names: "manage.py, django-admin, django, artisan, rails, rake, alembic, flask, knex, sequelize, sequelize-cli, dbmate, flyway, liquibase, sqlx, diesel, " +
		"goose, migrate, dotnet ef", Operands: "guess...", Is: "long",
		Flags: "origin: -e --env --environment --settings -u --url -url -database --database-url --connection; guess: -c --config -dir -path --knexfile"},
	{Names: "manage.py dbshell, django-admin dbshell, django dbshell, rails dbconsole, rails db", Operands: "code...",
		Flags: "origin: --environment --settings; code: -c; script: -f; text: --database; switch: -- -e"},
}
