package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// statements evaluates a list of them, and returns their output.
func (in *interpreter) statements(nodes []syntax.Node) value {
	outer := in.frame.current
	in.resumes = in.resumes || slices.ContainsFunc(nodes, isTrap)
	outputs := make([]value, 0, len(nodes))
	for _, node := range nodes {
		if !in.report.Spend(1, 0) {
			break
		}
		in.frame.current = node.Where()
		in.report.InScript(in.position(in.frame.source, in.frame.current.Start), func() {
			if output := in.evaluate(node); !isSilent(node) {
				outputs = append(outputs, output)
			}
		})
	}
	for _, node := range nodes { // a trap handles the errors of the statements after it too
		if isTrap(node) {
			in.evaluate(node)
		}
	}
	in.frame.current = outer
	return in.concat(outputs...)
}

func isTrap(node syntax.Node) bool {
	_, ok := node.(*syntax.Trap)
	return ok
}

// isSilent reports whether a statement has a value but puts nothing out.
func isSilent(node syntax.Node) bool {
	if chain, ok := node.(*syntax.Chain); ok {
		operation, ok := chain.Pipelines[0][0].Node.(*syntax.Operation)
		return ok && (operation.Operator == "++" || operation.Operator == "--")
	}
	_, assigns := node.(*syntax.Assign)
	return assigns
}

// statement evaluates what is not an expression.
func (in *interpreter) statement(node syntax.Node) value {
	switch node := node.(type) {
	case *syntax.Chain:
		return in.chain(node)
	case *syntax.Assign:
		return in.assignment(node)
	case *syntax.If:
		return in.branches(node.Clauses)
	case *syntax.Loop:
		return in.loop(node)
	case *syntax.Foreach:
		return in.iterate(in.evaluate(node.In), func(element value) value {
			in.setVariable(node.Variable.Drive, node.Variable.Name, element)
			return in.statements(node.Body)
		})
	case *syntax.Switch:
		return in.switchStatement(node)
	case *syntax.Try:
		return in.try(node)
	case *syntax.Jump:
		return in.jump(node)
	case *syntax.Trap:
		in.maybe(func() { in.withSubject(one(in.hole(text.Any, "$_")), func() value { return in.statements(node.Body) }) })
	case *syntax.Function:
		if in.setFunction(node.Name, one(in.newBlock(node.Body))); in.frame.source.onDisk {
			in.runs[node.Body] += 0 // only its calls are judged
		}
	case *syntax.Declaration:
		if node.Keyword != "enum" && node.Keyword != "using namespace" { // their code runs with no call in sight
			in.unreadable(node.Keyword + " is not followed")
		}
		for _, member := range node.Code {
			in.evaluate(member)
		}
	}
	return null
}

func (in *interpreter) setFunction(name string, body value) {
	if strings.HasPrefix(strings.ToLower(name), "private:") { // other scopes do not see it
		body = in.unite(body, null)
	}
	in.setVariable("function", name, body)
}

func (in *interpreter) chain(node *syntax.Chain) value {
	if len(node.Pipelines) == 1 && !node.Background {
		return in.pipeline(node.Pipelines[0])
	}
	after := in.newLanding()
	if node.Background {
		in.reach(after)
	}
	var outputs []value
	for i, pipeline := range node.Pipelines {
		if i > 0 && node.Operators[i-1] == "||" {
			in.land(after)
		}
		before := in.get(keyLocation)
		output := in.pipeline(pipeline)
		if i > 0 {
			output = in.unite(output, null)
		}
		outputs = append(outputs, output)
		if in.reach(after); i < len(node.Operators) && node.Operators[i] == "&&" && &in.get(keyLocation)[0] != &before[0] {
			in.put(slot{0, keyLocation}, in.each(in.get(keyLocation), func(folders list) value { return value{arrived(folders)} }))
		}
	}
	in.land(after)
	return in.concat(outputs...)
}

// arrived returns a location once cd is known to have succeeded.
func arrived(folders list) list {
	if !folders.exact() {
		return folders
	}
	return folders[:min(1, len(folders))]
}

func (in *interpreter) pipeline(stages syntax.Pipeline) value {
	output := null
	for i, stage := range stages {
		if command, ok := stage.Node.(*syntax.Command); ok {
			output = in.command(command, output, i > 0)
		} else {
			output = in.evaluate(stage.Node)
		}
		for _, redirect := range stage.Redirects {
			content := in.merged(output)
			if redirect.Stream == '1' || redirect.Stream == '*' {
				output = null
			} else {
				content = list{{text: text.Output(0)}}
			}
			for _, name := range in.evaluate(redirect.File) {
				for _, it := range in.flatten(name) {
					in.writeFile(in.show(it), content, redirect.Append)
				}
			}
		}
	}
	return output
}

func (in *interpreter) branches(clauses []syntax.Clause) value {
	after := in.newLanding()
	var outputs []value
	for _, clause := range clauses {
		if clause.Condition == nil {
			defer in.land(after)
			return in.unite(append(outputs, in.statements(clause.Body))...)
		}
		if in.cannotHold(in.evaluate(clause.Condition)) {
			continue
		}
		before := in.snapshot()
		outputs = append(outputs, in.statements(clause.Body))
		in.reach(after)
		in.state = before
	}
	in.land(after)
	return in.unite(append(outputs, null)...)
}

// cannotHold reports whether a condition in a script on the disk is a switch that was not given, or else surely false.
func (in *interpreter) cannotHold(condition value) bool {
	return in.frame.source.onDisk && !slices.ContainsFunc(condition, func(items list) bool {
		return len(items) > 1 || len(items) == 1 && (items[0].kind != boolean || items[0].text != "False")
	})
}

func (in *interpreter) try(node *syntax.Try) value {
	jumps, wasDead := in.jumps, in.state.dead
	in.assigned = append(in.assigned, map[slot]value{})
	outputs := []value{in.statements(node.Body)}
	after := in.newLanding()
	in.reach(after)
	// The body or a catch may stop anywhere, with any of the values that it has assigned.
	interrupt := func() {
		for at, content := range in.assigned[len(in.assigned)-1] {
			if at.scope < len(in.state.scopes) {
				in.state.scopes[at.scope][at.key] = content
			}
		}
		in.state.dead = wasDead
	}
	for _, body := range node.Catches {
		interrupt()
		outputs = append(outputs, in.withSubject(one(in.hole(text.Any, "$_")), func() value { return in.statements(body) }))
		in.reach(after)
	}
	interrupt()
	in.assigned = in.assigned[:len(in.assigned)-1]
	if node.Finally != nil {
		if in.statements(node.Finally); in.jumps != jumps { // a jump passes through it on the way to its landing
			in.reachAll()
		}
	}
	in.state = *after.paths
	return in.concat(in.unite(outputs...), in.statements(node.Finally))
}

// reachAll notes that the current path may go wherever a jump has gone.
func (in *interpreter) reachAll() {
	targets := []*landing{in.frame.returned, in.frame.exited}
	for _, loop := range in.frame.loops {
		targets = append(targets, loop.broke, loop.continued)
	}
	for _, target := range targets {
		if target.paths != nil {
			in.reach(target)
		}
	}
}

func (in *interpreter) jump(node *syntax.Jump) value {
	output := in.evaluate(node.Value)
	in.jumps++
	switch node.Keyword {
	case "return":
		in.reach(in.frame.returned)
		in.frame.returned.outputs = append(in.frame.returned.outputs, output)
	case "exit":
		in.reach(in.frame.exited)
	case "throw":
		if in.resumes {
			return null
		}
	default:
		if len(in.frame.loops) == 0 {
			return null
		}
		for _, loop := range slices.Backward(in.frame.loops) {
			if node.Keyword == "break" {
				in.reach(loop.broke)
			} else {
				in.reach(loop.continued)
			}
			if node.Value == nil { // a label may name any of them
				break
			}
		}
	}
	in.state.dead = true
	return null
}
