package sdk

// The facts about commands that work on a database.
const (
	// FactSQL lists the [Statement.Action] of each statement that the command runs. FactSQLLasting
	// leaves out those that are undone, or run in a scratch database.
	FactSQL        = "sql"
	FactSQLLasting = "sql.lasting"
	// FactDatabase is "scratch" if the command is pointed at a database for tests or experiments, and otherwise "lasting".
	FactDatabase = "database"
)

// Action is the statement's kind, or "delete all" or "update all" if it is unbounded.
func (s Statement) Action() string {
	if s.Unbounded {
		return s.Kind + " all"
	}
	return s.Kind
}
