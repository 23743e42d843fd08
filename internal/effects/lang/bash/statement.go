package bash

import (
	"slices"

	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

func (in *interpreter) statements(statements []*syntax.Stmt) {
	ends := in.inScript() && !in.state.dead
	for _, statement := range statements {
		if in.statement(statement); ends && in.state.dead {
			return
		}
	}
}

func (in *interpreter) statement(statement *syntax.Stmt) {
	if statement == nil || !in.report.Enter() {
		return
	}
	defer in.report.Leave()
	from, approximate := in.report.From, in.frame.approximate
	defer func() { in.report.From, in.frame.approximate = from, approximate }()
	if in.frame.approximate = false; in.frame.source.file != "" {
		in.report.From = in.frame.source.position(statement.Pos())
	}
	defer in.spellSecrets(statement, len(in.report.Effects.Secrets))
	evaluate := func() { in.redirected(statement) }
	switch statement.Cmd.(type) {
	case *syntax.BinaryCmd, *syntax.Block, *syntax.Subshell, *syntax.IfClause, *syntax.WhileClause, *syntax.FuncDecl:
		if len(statement.Redirs) == 0 && !statement.Background {
			evaluate()
			return
		}
	}
	if statement.Background {
		evaluate = func() { in.subshell(func() { in.redirected(statement) }) }
	}
	in.pinned(func(visit func(syntax.Node)) { ownWords(statement, visit) }, evaluate)
}

// ownWords visits what a statement expands itself, leaving out the statements inside it.
func ownWords(statement *syntax.Stmt, visit func(syntax.Node)) {
	for _, redirect := range statement.Redirs {
		visit(redirect)
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause:
		visit(command)
	case *syntax.ForClause:
		visit(command.Loop)
	}
}

func (in *interpreter) command(command syntax.Command) {
	switch command := command.(type) {
	case nil:
	case *syntax.CallExpr:
		in.call(command)
	case *syntax.DeclClause:
		in.declare(command)
	case *syntax.BinaryCmd:
		in.binary(command)
	case *syntax.Block:
		in.statements(command.Stmts)
	case *syntax.Subshell:
		in.subshell(func() { in.statements(command.Stmts) })
	case *syntax.IfClause:
		in.conditional(command)
	case *syntax.CaseClause:
		in.cases(command)
	case *syntax.ForClause:
		in.land(byBreak, func() { in.forLoop(command) })
	case *syntax.WhileClause:
		in.land(byBreak, func() { in.whileLoop(command) })
	case *syntax.FuncDecl:
		in.define(command)
	case *syntax.TimeClause:
		in.statement(command.Stmt)
	case *syntax.CoprocClause:
		in.subshell(func() { in.statement(command.Stmt) })
	case *syntax.TestClause:
		if in.inScript() {
			in.status = in.unlessApproximate(in.holds(command.X))
		} else {
			in.test(command.X, false)
		}
	case *syntax.ArithmCmd, *syntax.LetClause:
		in.arithmetic(command)
	default:
		in.report.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: "this kind of command is not followed"})
	}
}

// binary flattens a run of one operator, so that its length does not count as nesting.
func (in *interpreter) binary(command *syntax.BinaryCmd) {
	isPipe := func(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }
	var chain []*syntax.Stmt
	for pending := []*syntax.Stmt{command.Y, command.X}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		inner, ok := next.Cmd.(*syntax.BinaryCmd)
		if ok && (inner.Op == command.Op || isPipe(inner.Op) && isPipe(command.Op)) && len(next.Redirs) == 0 && !next.Negated {
			pending = append(pending, inner.Y, inner.X)
		} else {
			chain = append(chain, next)
		}
	}
	switch {
	case !isPipe(command.Op) && !in.state.dead && in.decides(command.X):
		if rest := func() { in.statement(command.Y) }; command.Op == syntax.AndStmt {
			in.choose(command.X, rest, func() {})
		} else {
			in.choose(command.X, func() {}, rest)
		}
	case command.Op == syntax.AndStmt:
		in.and(chain)
	case command.Op == syntax.OrStmt:
		in.or(chain)
	default:
		in.pipeline(chain)
	}
}

func (in *interpreter) pipeline(stages []*syntax.Stmt) {
	outer := in.frame.input
	for _, stage := range stages[:len(stages)-1] {
		output := in.capture(func() { in.subshell(func() { in.statement(stage) }) })
		in.frame.input = &output
	}
	if last := stages[len(stages)-1]; (nameOf(last) == "read" || isCd(last)) && in.inZsh() {
		in.statement(last) // zsh runs the last stage in the shell itself
	} else {
		in.subshell(func() { in.statement(last) })
	}
	in.frame.input = outer
}

func (in *interpreter) and(chain []*syntax.Stmt) {
	if in.statement(chain[0]); len(chain) == 1 || in.report.Err() != nil {
		return
	}
	rest := func() {
		in.succeeded(chain[0])
		in.and(chain[1:])
	}
	if isTest(chain[0]) {
		in.maybe(rest)
	} else {
		in.probably(rest)
	}
}

func (in *interpreter) or(chain []*syntax.Stmt) {
	before := in.alternatives(keyDir)
	if in.statement(chain[0]); len(chain) == 1 || in.report.Err() != nil {
		return
	}
	success := in.branch(func() { in.succeeded(chain[0]) })
	failure := in.branch(func() {
		after := in.alternatives(keyDir)
		if isCd(chain[0]) {
			in.state.bind(keyDir, before)
		}
		in.or(chain[1:])
		if isCd(chain[0]) && slices.EqualFunc(in.alternatives(keyDir), before, value.equal) {
			in.state.bind(keyDir, after) // keyStayed covers the failure from here on
		}
	})
	if name := nameOf(chain[0]); name == "false" && !chain[0].Negated {
		success.dead = true
	}
	in.join(success, failure)
}

// succeeded drops the doubt that a cd has left, on the path where it is known to have worked.
func (in *interpreter) succeeded(statement *syntax.Stmt) {
	if isCd(statement) {
		in.setStayed(in.stayedIfMoved)
	}
}

func nameOf(statement *syntax.Stmt) string {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

// isCd reports whether a statement is a cd, or a run of && that ends in one.
func isCd(statement *syntax.Stmt) bool {
	if and, ok := statement.Cmd.(*syntax.BinaryCmd); ok && and.Op == syntax.AndStmt {
		statement = and.Y
	}
	return !statement.Negated && (nameOf(statement) == "cd" || nameOf(statement) == "pushd")
}

// isTest reports whether a statement is there to be asked, so that its failure is expected.
func isTest(statement *syntax.Stmt) bool {
	switch statement.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	}
	return statement.Negated || slices.Contains([]string{"[", "test", "false", "grep", "command", "which", "type", "cmp"}, nameOf(statement))
}

func (in *interpreter) conditional(clause *syntax.IfClause) {
	if len(clause.Cond) == 0 { // else
		in.statements(clause.Then)
		return
	}
	before, last := in.alternatives(keyDir), clause.Cond[len(clause.Cond)-1]
	if in.decides(last) && !in.state.dead {
		in.statements(clause.Cond[:len(clause.Cond)-1])
		in.choose(last, func() { in.statements(clause.Then) }, func() {
			if clause.Else != nil {
				in.conditional(clause.Else)
			}
		})
		return
	}
	in.statements(clause.Cond)
	then := in.branch(func() {
		in.succeeded(last)
		in.statements(clause.Then)
	})
	in.join(then, in.branch(func() {
		if isCd(last) {
			in.state.bind(keyDir, before)
		}
		if clause.Else != nil && in.report.Err() == nil {
			in.conditional(clause.Else)
		}
	}))
}

func (in *interpreter) cases(clause *syntax.CaseClause) {
	if in.inScript() && !in.state.dead && !slices.ContainsFunc(clause.Items, func(item *syntax.CaseItem) bool { return item.Op != syntax.Break }) {
		in.chooseCase(clause)
		return
	}
	in.joined(clause.Word)
	outcomes := []outcome{{}}
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			in.joined(pattern)
			outcomes[0].dead = outcomes[0].dead || pattern.Lit() == "*"
		}
		body := func() { in.statements(item.Stmts) }
		if item.Op == syntax.Break {
			outcomes = append(outcomes, in.branch(body))
		} else {
			in.maybe(body) // it falls through to the next
		}
	}
	in.join(outcomes...)
}
