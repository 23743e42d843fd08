package sdk

import "errors"

func decodeEffects(data []byte) (*Effects, error) {
	d, e := &decoder{data: data}, new(Effects)
	for ok := d.object(); ok; ok = d.more('}') {
		switch d.key() {
		case "abi":
			e.ABI = d.integer()
		case "tool":
			e.Tool = d.text()
		case "workspace":
			e.Workspace = d.text()
		case "roots":
			e.Roots = d.texts()
		case "repository":
			e.Repository = d.texts()
		case "sql":
			e.SQL = list(d, (*decoder).statement)
		case "flows":
			e.Flows = list(d, (*decoder).flow)
		case "labels":
			e.Labels = d.texts()
		case "home":
			e.Home = d.text()
		case "temp":
			e.Temp = d.texts()
		case "remote":
			e.Remote = d.boolean()
		case "args":
			e.Args = d.raw()
		case "accesses":
			e.Accesses = list(d, (*decoder).access)
		case "commands":
			e.Commands = list(d, (*decoder).command)
		case "hosts":
			e.Hosts = d.texts()
		case "unknowns":
			e.Unknowns = list(d, (*decoder).unknown)
		default:
			d.raw()
		}
	}
	if d.err != nil {
		return nil, errors.New("unreadable effects: " + d.err.Error())
	}
	return e, nil
}

func (d *decoder) access() (a Access) {
	for ok := d.object(); ok; ok = d.more('}') {
		switch d.key() {
		case "op":
			a.Op = Op(d.text())
		case "path":
			a.Path = d.text()
		case "resolved":
			a.Resolved = d.text()
		case "dir":
			a.Dir = d.boolean()
		case "recursive":
			a.Recursive = d.boolean()
		case "filtered":
			a.Filtered = d.boolean()
		case "attributes":
			a.Attributes = d.boolean()
		case "guess":
			a.Guess = d.boolean()
		case "from":
			a.From = d.text()
		case "purpose":
			a.Purpose = Purpose(d.text())
		case "secret":
			a.Secret = d.text()
		case "new":
			a.New = d.boolean()
		case "replaces":
			a.Replaces = d.boolean()
		case "unsaved":
			a.Unsaved = d.boolean()
		case "exclude":
			a.Exclude = d.text()
		default:
			d.raw()
		}
	}
	return a
}

func (d *decoder) command() (c Command) {
	for ok := d.object(); ok; ok = d.more('}') {
		switch d.key() {
		case "program":
			c.Program = d.text()
		case "argv":
			c.Argv = d.texts()
		case "subcommands":
			c.Subcommands = d.texts()
		case "flags":
			c.Flags = d.texts()
		case "operands":
			c.Operands = d.texts()
		case "cwd":
			c.Cwd = d.text()
		case "env":
			c.Env = table(d, (*decoder).text)
		case "remote":
			c.Remote = d.text()
		case "from":
			c.From = d.text()
		case "input":
			c.Input = d.texts()
		case "output":
			c.Output = Output(d.text())
		case "facts":
			c.Facts = table(d, (*decoder).texts)
		case "elevated":
			c.Elevated = d.boolean()
		case "fed_by":
			c.FedBy = list(d, func(d *decoder) Feed { return Feed(d.text()) })
		case "script":
			c.Script = Script(d.text())
		default:
			d.raw()
		}
	}
	return c
}

func (d *decoder) flow() (f Flow) {
	for ok := d.object(); ok; ok = d.more('}') {
		switch d.key() {
		case "to":
			f.To = d.text()
		case "from":
			f.From = d.text()
		case "download":
			f.Download = d.boolean()
		default:
			d.raw()
		}
	}
	return f
}

func (d *decoder) unknown() (u Unknown) {
	for ok := d.object(); ok; ok = d.more('}') {
		switch d.key() {
		case "kind":
			u.Kind = UnknownKind(d.text())
		case "from":
			u.From = d.text()
		case "text":
			u.Text = d.text()
		case "recursive":
			u.Recursive = d.boolean()
		default:
			d.raw()
		}
	}
	return u
}

func (d *decoder) statement() (s Statement) {
	for ok := d.object(); ok; ok = d.more('}') {
		switch d.key() {
		case "kind":
			s.Kind = d.text()
		case "tables":
			s.Tables = d.texts()
		case "unbounded":
			s.Unbounded = d.boolean()
		case "undone":
			s.Undone = d.boolean()
		case "database":
			s.Database = d.text()
		case "from":
			s.From = d.text()
		default:
			d.raw()
		}
	}
	return s
}
