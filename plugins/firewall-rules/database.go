package main

import "github.com/elfhost/elfhost/plugins/sdk"

const (
	useScratch  = "Show the user what would be lost and let them run it, or work in a database for tests."
	railsResets = "db:{drop,reset,purge,truncate_all,migrate:reset,schema:load,structure:load,seed:replant}{,:*}"
)

var (
	dbDrop     = ask("db.drop", "this drops a database, table or column, and the data in it", useScratch)
	dbReset    = ask("db.reset", "this empties the database, or undoes all its migrations", "Apply only the new migrations. "+useScratch)
	dbRestore  = ask("db.restore", "this replaces what the database holds", "Restore into a new database.")
	dbEveryRow = ask("db.every-row", "this deletes or overwrites every row or key", "Name the rows that you mean, as with WHERE.")

	// anyClient is whatever the host found to run SQL, and notScratch holds unless it found a scratch database.
	anyClient  = []string{"*"}
	notScratch = facts{sdk.FactDatabase: "lasting"}
)

// databaseRules name a tool alone, since the host follows php artisan, python manage.py and yarn prisma to it.
var databaseRules = []sdk.CommandRule{
	{Rule: dbDrop, Match: anyClient, Facts: facts{sdk.FactSQLLasting: "drop {database,schema,table,column,partition,owned}"}},
	{Rule: dbDrop, Match: []string{"dropdb", "{mysqladmin,mariadb-admin} drop"}, Facts: notScratch},
	{Rule: dbEveryRow, Match: anyClient, Facts: facts{sdk.FactSQLLasting: "{truncate,delete all,update all}"}},
	{Rule: dbEveryRow, Match: []string{"{redis-cli,valkey-cli} {del,unlink}"}, Facts: facts{"input": "{redis-cli,valkey-cli}"}},
	{
		Rule:  ask("db.unknown", "this runs SQL that could not be read", "Write the statements out in the call, or in a plain file under 4 MiB."),
		Match: anyClient, Facts: facts{sdk.FactSQLLasting: "unknown"},
	},
	{Rule: dbRestore, Match: []string{"pg_restore {-c,--clean} {-d,--dbname}", "mongorestore --drop !--dryRun", "wp db import"}, Facts: notScratch},
	{Rule: dbRestore, Match: anyClient, Facts: facts{sdk.FactSQLLasting: "restore"}},
	{Rule: dbReset, Match: []string{"{mvn,mvnw,gradle,gradlew} ** {flyway:clean,liquibase:dropall,{,*:}flywayclean,{,*:}dropall}"}},
	{
		Rule: dbReset,
		Match: []string{
			"prisma migrate reset",
			"prisma db push {--force-reset,--accept-data-loss}",
			"{manage.py,django-admin,django} {flush,reset_db,reset_schema,migrate * zero} !--{fake,plan}",
			"{rails,rake} " + railsResets,
			"{rails,rake} ** " + railsResets,
			"{rails,rake} db:migrate version=0",
			"{artisan,ace} {migrate:fresh,migrate:refresh,migrate:reset,migration:fresh,migration:refresh,migration:reset,db:wipe,db:truncate}",
			"{alembic,flask db} downgrade base !--sql",
			"flyway ** clean",
			"liquibase {drop-all,dropall}",
			"{sequelize,sequelize-cli} {db:drop,db:migrate:undo:all,db:seed:undo:all}",
			"knex migrate:rollback --all",
			"{typeorm,typeorm-ts-node-commonjs,typeorm-ts-node-esm,mikro-orm} {schema:drop,schema:fresh,migration:fresh} !--dump",
			"drizzle-kit {push,push:*} --force",
			"supabase db reset",
			"mix ** ecto.{drop,reset}{,?}",
			"mix ecto.rollback {--all,--to=0}",
			"{dotnet ef,dotnet-ef} database {drop,update 0}",
			"goose ** {reset,down-to 0} !{up,up-*,down,redo,status,version,create,validate,run,session}",
			"migrate {drop,down} ![1-9]*",
			"dbmate drop",
			"{sqlx,diesel} {database,db} {drop,reset}",
			"diesel migration {revert,redo} {-a,--all}",
			"sea-orm-cli migrate {fresh,refresh,reset}",
			"atlas schema clean",
			"console {doctrine,d}:{database,schema,d,s}:{drop,d} {-f,--force}",
			"console {doctrine:fixtures:load,d:f:l} !--append",
			"phinx rollback {-t=0,--target=0}",
			"wp {db reset,db drop,db clean,site empty}",
			"drush {sql-drop,sql:drop,site-install,site:install,si}",
		},
		Facts: notScratch,
	},
}
