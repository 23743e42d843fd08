package bash

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A script on the disk often has commands for many occasions, so there, unlike in the call itself,
// a branch that cannot be taken is left out. The outcomes here all count from one mark in the trail.

// resume continues from any one of the paths, and reports whether there is one.
func (in *interpreter) resume(mark int, paths []outcome) bool {
	in.state.undo(mark)
	if in.state.dead = false; len(paths) > 0 {
		in.join(paths...)
	}
	return len(paths) > 0 && !in.state.dead && in.report.Err() == nil
}

// along evaluates code after any one of the paths, and returns where that leads.
func (in *interpreter) along(mark int, paths []outcome, evaluate func()) []outcome {
	if !in.resume(mark, paths) {
		return paths
	}
	in.join(in.branch(evaluate))
	return []outcome{in.since(mark)}
}

// split evaluates a condition, and returns the paths on which it may succeed and those on which it may fail.
func (in *interpreter) split(mark int, condition *syntax.Stmt) (yes, no []outcome) {
	chain, isChain := condition.Cmd.(*syntax.BinaryCmd)
	_, isCall := condition.Cmd.(*syntax.CallExpr)
	_, isTest := condition.Cmd.(*syntax.TestClause)
	plain := len(condition.Redirs) == 0 && !condition.Background
	if plain && isChain && (chain.Op == syntax.AndStmt || chain.Op == syntax.OrStmt) && in.report.Enter() {
		defer in.report.Leave()
		yes, no = in.split(mark, chain.X)
		next := map[bool]*[]outcome{true: &yes, false: &no}[chain.Op == syntax.AndStmt]
		if in.resume(mark, *next) {
			if *next = nil; chain.Op == syntax.AndStmt {
				in.succeeded(chain.X)
			}
			in.branches, in.conditions = in.branches+1, in.conditions+1
			moreYes, moreNo := in.split(mark, chain.Y)
			in.branches, in.conditions = in.branches-1, in.conditions-1
			yes, no = append(yes, moreYes...), append(no, moreNo...)
		}
	} else {
		in.pinned(func(visit func(syntax.Node)) { ownWords(condition, visit) }, func() {
			if in.statement(condition); !plain || !isCall && !isTest {
				in.status = perhaps
			}
			if in.status != never {
				yes = append(yes, in.since(mark))
			}
			if in.status != always {
				no = append(no, in.since(mark))
			}
		})
	}
	if condition.Negated {
		return no, yes
	}
	return yes, no
}

// decides reports whether a statement starts with a condition that may be worked out.
func (in *interpreter) decides(statement *syntax.Stmt) bool {
	for in.inScript() {
		switch command := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			statement = command.X
		case *syntax.TestClause:
			return true
		case *syntax.CallExpr: // a name that is not literal may be a variable that holds true or false
			return len(command.Args) > 0 && slices.Contains([]string{"[", "test", "true", "false", ""}, nameOf(statement))
		default:
			return false
		}
	}
	return false
}

// choose evaluates what follows a condition if it succeeds, and what follows if it fails.
func (in *interpreter) choose(condition *syntax.Stmt, then, otherwise func()) {
	mark := len(in.state.trail)
	yes, no := in.split(mark, condition)
	yes = in.along(mark, yes, func() {
		in.succeeded(condition)
		then()
	})
	in.resume(mark, append(yes, in.along(mark, no, otherwise)...))
}

// chooseCase evaluates the items of a case that its word may match.
func (in *interpreter) chooseCase(clause *syntax.CaseClause) {
	mark, ways := len(in.state.trail), make([][]outcome, len(clause.Items))
	var ends []outcome
	in.pinned(func(visit func(syntax.Node)) { visit(clause.Word) }, func() {
		word := in.joined(clause.Word).Text
		for i, item := range clause.Items {
			matches := never
			for _, pattern := range item.Patterns {
				if matches = max(matches, in.unlessApproximate(compare(word, "=", in.pattern(pattern)))); pattern.Lit() == "*" {
					matches = always
				}
			}
			if matches != never {
				ways[i] = append(ways[i], in.since(mark))
			}
			if matches == always {
				return
			}
		}
		ends = append(ends, in.since(mark))
	})
	for i, item := range clause.Items {
		ends = append(ends, in.along(mark, ways[i], func() { in.statements(item.Stmts) })...)
	}
	in.resume(mark, ends)
}

// iterate evaluates a loop for as long as it uses up arguments or input. After that, what a pass
// changes is approximate, and the loop is evaluated until a pass changes nothing new.
func (in *interpreter) iterate(condition []*syntax.Stmt, until bool, body func()) {
	mark, input := len(in.state.trail), in.frame.input
	var ends []outcome
	var changing []string
	for again := true; again && in.report.Spend(1, 0); {
		args, unread := in.unusedArguments(), len(input.Text)
		yes := []outcome{in.since(mark)}
		no := yes
		if len(condition) > 0 {
			in.statements(condition[:len(condition)-1])
			if yes, no = in.split(mark, condition[len(condition)-1]); until {
				yes, no = no, yes
			}
		}
		if ends = append(ends, no...); !in.resume(mark, yes) {
			in.resume(mark, append(ends, yes...))
			return
		}
		pass := in.branch(body)
		if in.join(pass); pass.dead {
			break
		}
		if again = len(input.Text) < unread || !slices.EqualFunc(args, in.unusedArguments(), value.equal); again {
			continue
		}
		for name := range pass.changed {
			if !slices.Contains(changing, name) {
				changing, again = append(changing, name), true
			}
		}
		for _, name := range changing {
			if again && syntax.ValidName(name) {
				in.state.bind(name, approximated(in.alternatives(name)))
			}
		}
	}
	in.resume(mark, append(ends, in.since(mark)))
}

func (in *interpreter) unusedArguments() []value {
	return slices.Concat(in.alternatives("@"), in.alternatives(keyOptions))
}

// approximated returns values that no condition relies on.
func approximated(values []value) []value {
	values = slices.Clone(values)
	for i := range values {
		values[i].approximate = true
	}
	return values
}

// maxCombinations bounds the combinations of values with which one statement of a script is evaluated.
const maxCombinations = 16

// sampled evaluates a statement that has more combinations than that with each value of each variable, and reports whether it did.
func (in *interpreter) sampled(names []string, evaluate func()) bool {
	combinations, most := 1, 1
	for _, name := range names {
		count := len(in.alternatives(name))
		combinations, most = min(combinations*count, MaxAlternatives+1), max(most, count)
	}
	if combinations <= max(maxCombinations, most) {
		return false
	}
	outcomes := make([]outcome, most)
	for i := range outcomes {
		outcomes[i] = in.branch(func() {
			for _, name := range names {
				if values := in.alternatives(name); len(values) > 1 {
					in.state.bind(name, approximated(values[i%len(values):][:1])) // a condition does not see it with all the others
				}
			}
			evaluate()
		})
	}
	in.join(outcomes...)
	return true
}
