package sql

import (
	"slices"
	"strings"
)

// mongoKind returns the Kind of a method, or of a command that runCommand is given.
func mongoKind(method string) string {
	switch method {
	case "dropDatabase":
		return "drop database"
	case "drop":
		return "drop table"
	case "dropIndex", "dropIndexes":
		return "drop index"
	case "dropUser", "dropAllUsers", "dropAllUsersFromDatabase":
		return "drop user"
	case "dropRole", "dropAllRoles", "dropAllRolesFromDatabase":
		return "drop role"
	case "deleteMany", "remove", "deleteOne", "findOneAndDelete", "delete":
		return "delete"
	case "updateMany", "update", "updateOne", "replaceOne", "findOneAndUpdate", "findOneAndReplace", "findAndModify":
		return "update"
	case "insert", "insertOne", "insertMany":
		return "insert"
	case "find", "findOne", "aggregate", "count", "countDocuments", "estimatedDocumentCount", "distinct":
		return "select"
	case "createCollection":
		return "create table"
	case "createIndex", "createIndexes":
		return "create index"
	case "renameCollection":
		return "rename"
	case "shutdown", "shutdownServer":
		return "shutdown"
	}
	return ""
}

type mongoReader struct {
	statements []Statement
	// values holds the object or list that each variable was last given. One that was changed
	// after that is missing.
	values map[string]token
	// budget bounds the tokens that are read again through variables.
	budget int
	// inList is set directly inside brackets that hold values, and not statements.
	inList bool
}

func readMongo(code string) []Statement {
	ts, problem := lexJavaScript(code)
	r := mongoReader{values: map[string]token{}, budget: MaxText}
	if r.walk(ts); problem != nil {
		return append(r.statements, *problem)
	}
	return r.statements
}

func (r *mongoReader) emit(kind string, at token, table string, unbounded bool) {
	s := Statement{Kind: kind, Line: int(at.line), Unbounded: unbounded}
	switch kind {
	case Use, Include, NotUnderstood:
		s.Argument = table
	default:
		if table != "" {
			s.Tables = []string{strings.ReplaceAll(strings.ToLower(table), computed, "?")}
		}
	}
	if len(r.statements) <= maxStatements {
		r.statements = append(r.statements, s)
	}
}

// walk finds each chain such as db.users.drop(), at any depth.
func (r *mongoReader) walk(ts tokens) {
	var database, collection string // as far as the chain has named them
	for i, t := range ts {
		last, next := ts.at(i-1), ts.at(i+1)
		member, isMember := t.text, t.kind == word && last.is(".")
		if t.is("[") && (last.kind == word || last.kind == group || last.is(".")) {
			member, isMember = r.text(t.inner), true
		}
		switch {
		case isMember && next.is("("):
			database, collection = r.call(member, next, database, collection)
		case isMember && strings.HasPrefix(mongoKind(member), "drop") && !next.is(".", "["):
			r.emit(mongoKind(member), t, collection, false) // to be called later
		case isMember && mongoKind(member) != "" && next.is(".") && ts.at(i+2).is("call", "apply", "bind"):
			r.emit(NotUnderstood, t, onlyAtRunTime, false)
		case isMember && len(collection) < maxName:
			collection = strings.TrimPrefix(collection+"."+member, ".")
		case t.kind == word && !isMember:
			database, collection = "", ""
			r.word(ts[i:], last)
		}
		outer := r.inList
		r.inList = !t.is("{")
		r.walk(t.inner)
		r.inList = outer
	}
}

// word reads a name that starts an expression.
func (r *mongoReader) word(ts tokens, last token) {
	t, next := ts[0], ts.at(1)
	switch {
	case t.is("use") && next.kind == literal:
		r.emit(Use, t, next.text, false)
	case t.is("use") && next.is("("):
		r.emit(Use, t, strings.ReplaceAll(r.text(next.inner), computed, "?"), false)
	case t.is("load") && next.is("(") && !strings.Contains(r.text(next.inner), computed):
		r.emit(Include, t, r.text(next.inner), false)
	case t.is("load", "eval", "Function", "require", "import") && next.is("("):
		r.emit(NotUnderstood, t, "the script loads or builds other code", false)
	case t.is("fs", "child_process") && next.is("."):
		r.emit(NotUnderstood, t, "the script uses files or programs", false)
	case unknown(t.text) && (last.kind == none || last.is(";") || last.line < t.line) && (next.kind == none || next.is(";") || next.line > t.line) && !r.inList:
		r.emit(NotUnderstood, t, onlyAtRunTime, false)
	case next.is("=") && (ts.at(2).is("{", "[") || ts.at(2).kind == literal) && !ts.at(3).is("+", "."):
		r.values[t.text] = ts[2]
	case next.is("=", "+") || last.is("delete"):
		delete(r.values, t.text)
	}
}

// value returns the one token of an expression, through a variable if need be.
func (r *mongoReader) value(expression tokens) token {
	if len(expression) != 1 {
		return token{}
	}
	if expression[0].kind != word {
		return expression[0]
	}
	value := r.values[expression[0].text]
	if r.budget -= size(value); r.budget < 0 {
		r.values = map[string]token{}
		return token{}
	}
	return value
}

func size(t token) int {
	total := 1 + len(t.text)
	for _, inner := range t.inner {
		total += size(inner)
	}
	return total
}

func (r *mongoReader) text(expression tokens) string {
	if value := r.value(expression); value.kind == literal && len(value.text) <= maxName {
		return value.text
	}
	return computed
}

// call reads one method call, and returns what the chain names after it.
func (r *mongoReader) call(method string, call token, database, collection string) (string, string) {
	arguments := append(commaList(call), nil, nil, nil)
	first, table := r.value(arguments[0]), strings.Trim(database+"."+collection, ".")
	switch kind := mongoKind(method); {
	case method == "getSiblingDB" || method == "getDB":
		return r.text(arguments[0]), ""
	case method == "getCollection" || method == "collection":
		return database, r.text(arguments[0])
	case method == "runCommand" || method == "adminCommand":
		r.command(first, call, database)
	case method == "bulkWrite" && first.is("["):
		for _, item := range commaList(first) {
			name, operation := r.firstField(r.value(item))
			if mongoKind(name) == "" {
				r.emit(NotUnderstood, call, onlyAtRunTime, false)
			} else {
				r.emit(mongoKind(name), call, table, strings.HasSuffix(name, "Many") && r.matchesAll(r.value(field(operation, "filter"))))
			}
		}
	case method == "bulkWrite", method == "eval", unknown(method):
		r.emit(NotUnderstood, call, onlyAtRunTime, false)
	case method == "dropDatabase":
		r.emit(kind, call, database, false)
	case method == "createCollection":
		r.emit(kind, call, r.text(arguments[0]), false)
	case method == "renameCollection" && arguments[1].at(0).is("true"):
		r.emit("drop table", call, r.text(arguments[0]), false)
	case method == "aggregate":
		r.emit(kind, call, table, false)
		for _, stage := range commaList(first) {
			if out := field(r.value(stage), "$out"); out != nil { // it replaces that collection
				r.emit("drop table", call, r.text(out), false)
			}
		}
	case kind == "" || method == "delete": // only a command, but a method of Map and Set
	case table != "" || kind != "select": // arrays have find too
		many := method == "deleteMany" || method == "updateMany" ||
			method == "remove" && !arguments[1].at(0).is("true", "1") && !field(r.value(arguments[1]), "justOne").at(0).is("true") ||
			method == "update" && len(arguments[2]) > 0 && (field(r.value(arguments[2]), "multi") != nil || !r.value(arguments[2]).is("{"))
		r.emit(kind, call, table, many && r.matchesAll(first))
	}
	return database, ""
}

// command reads the argument of runCommand, whose first field is the command's name.
func (r *mongoReader) command(document, at token, database string) {
	name, target := r.firstField(document)
	if document.kind == literal {
		name = document.text
	}
	table := database
	if target.kind == literal {
		table = strings.TrimPrefix(database+"."+target.text, ".")
	}
	switch kind := mongoKind(name); {
	case name == "" || unknown(name):
		r.emit(NotUnderstood, at, onlyAtRunTime, false)
	case name == "delete" || name == "update":
		list := r.value(field(document, name+"s"))
		r.emit(kind, at, table, !list.is("[") || slices.ContainsFunc(commaList(list), func(item tokens) bool {
			return r.matchesAll(r.value(field(r.value(item), "q")))
		}))
	case kind != "":
		r.emit(kind, at, table, false)
	}
}

// matchesAll reports whether a filter may match every document. One that is not known may.
func (r *mongoReader) matchesAll(filter token) bool {
	return !filter.is("{") || !slices.ContainsFunc(commaList(filter), func(item tokens) bool {
		value := item.at(2)
		switch key := item.at(0).text; {
		case item.at(0).is("."), len(item) == 1 && unknown(key): // the fields of something else
			return false
		case key == "$or":
			return !slices.ContainsFunc(commaList(value), func(part tokens) bool { return r.matchesAll(part.at(0)) })
		case key == "$and":
			return slices.ContainsFunc(commaList(value), func(part tokens) bool { return !r.matchesAll(part.at(0)) })
		case key == "_id" && value.is("{"):
			return !field(value, "$exists").at(0).is("true", "1") && !field(value, "$ne").at(0).is("null")
		}
		return true
	})
}

// commaList returns the arguments, items or fields in brackets.
func commaList(brackets token) (items []tokens) {
	start := 0
	for i, t := range brackets.inner {
		if t.is(",") {
			items, start = append(items, brackets.inner[start:i]), i+1
		}
	}
	if start < len(brackets.inner) {
		items = append(items, brackets.inner[start:])
	}
	return items
}

func field(object token, name string) tokens {
	for _, item := range commaList(object) {
		if item.at(0).text == name && item.at(1).is(":") {
			return item[2:]
		}
	}
	return nil
}

func (r *mongoReader) firstField(object token) (name string, value token) {
	if key := object.inner.at(0); object.is("{") && key.kind != group && object.inner.at(1).is(":") {
		return key.text, r.value(field(object, key.text))
	}
	return "", token{}
}
