package syntax

// Node is a statement or an expression.
type Node interface{ Where() Span }

// Span is a range of bytes in the text that was given to [Parse].
type Span struct{ Start, End int }

// Where returns s, so that a node only has to embed its span.
func (s Span) Where() Span { return s }

// Statements.
type (
	// Chain is pipelines joined by && and ||. Operators[i] follows Pipelines[i].
	Chain struct {
		Span
		Pipelines  []Pipeline
		Operators  []string
		Background bool
	}

	// Pipeline is commands joined by |. Its first stage may be an expression.
	Pipeline []Stage

	// Stage is one part of a pipeline, and the files that its output is redirected to.
	Stage struct {
		Node      Node
		Redirects []Redirect
	}

	// Redirect sends a stream to a file. Stream is '1' for the output and '*' for all.
	Redirect struct {
		Stream byte
		Append bool
		File   Node
	}

	// Command is a call of a program, cmdlet, function or script block. Dot says that it runs in the caller's scope.
	Command struct {
		Span
		Dot  bool
		Name Node
		Args []Node
	}

	// Assign has an Operator such as "=" or "+=".
	Assign struct {
		Span
		Target, Value Node
		Operator      string
	}

	// If has a clause for each of its branches. That of else has no condition.
	If struct {
		Span
		Clauses []Clause
	}

	// Clause is a branch of an if or a switch.
	Clause struct {
		Condition Node
		Body      []Node
	}

	// Loop is for, while or do. Any of Init, Condition and Step may be nil.
	Loop struct {
		Span
		Init, Condition, Step Node
		Body                  []Node
		BodyFirst             bool
	}

	// Foreach is the foreach statement.
	Foreach struct {
		Span
		Variable *Variable
		In       Node
		Body     []Node
	}

	// Switch looks at Subject or, if File is set, at the lines of the file that Subject names.
	Switch struct {
		Span
		Subject Node
		File    bool
		Clauses []Clause
	}

	// Try is try, catch and finally.
	Try struct {
		Span
		Body, Finally []Node
		Catches       [][]Node
	}

	// Trap handles the errors of the block that it stands in.
	Trap struct {
		Span
		Body []Node
	}

	// Function defines a function or filter. Name may start with a scope.
	Function struct {
		Span
		Name string
		Body *Block
	}

	// Jump is return, exit, throw, break or continue. Value, which may be nil, is a label for the last two.
	Jump struct {
		Span
		Keyword string
		Value   Node
	}

	// Declaration is a class, an enum or a using statement. Code holds its methods and initial values.
	Declaration struct {
		Span
		Keyword, Name string
		Code          []Node
	}
)

// Expressions.
type (
	// Literal is text without variables, or a number as it is written.
	Literal struct {
		Span
		Text string
		Form Form
	}

	// Interpolation is text with variables or subexpressions among its parts.
	Interpolation struct {
		Span
		Parts []Node
		Form  Form
	}

	// Parameter is -Name or -Name:Value among a command's arguments. Name has no dash.
	Parameter struct {
		Span
		Name  string
		Value Node
	}

	// Variable is $Drive:Name, where Drive is empty, a scope or a drive, in lower case. Splat marks @Name.
	Variable struct {
		Span
		Drive, Name string
		Splat       bool
	}

	// Array is values joined by commas.
	Array struct {
		Span
		Items []Node
	}

	// Group is (...), $(...) or @(...). Opener is its first character.
	Group struct {
		Span
		Opener byte
		Body   []Node
	}

	// Table is @{...}.
	Table struct {
		Span
		Keys, Values []Node
	}

	// Block is a script, a script block or a function's body. All but a script are Braced.
	Block struct {
		Span
		Braced              bool
		Attributes          []*Type
		Params              []Param
		Begin, Process, End []Node
	}

	// Param is a parameter of a block. Default may be nil.
	Param struct {
		Variable *Variable
		Types    []*Type
		Default  Node
	}

	// Type is [Name] or, if Attribute is set, [Name(Args)]. Name is in lower case. An attribute's
	// named arguments are Parameters.
	Type struct {
		Span
		Name      string
		Attribute bool
		Args      []Node
	}

	// Cast is a type or attribute in front of a value.
	Cast struct {
		Span
		Type  *Type
		Value Node
	}

	// Member is Target.Name or Target::Name, with Args if it is a call. IfSet marks "?.".
	Member struct {
		Span
		Target, Name        Node
		Static, Call, IfSet bool
		Args                []Node
	}

	// Index is Target[Index]. IfSet marks "?[".
	Index struct {
		Span
		Target, Index Node
		IfSet         bool
	}

	// Operation has one operand, two or, for "?", three. Operator is in lower case, with a plain dash.
	Operation struct {
		Span
		Operator string
		Operands []Node
	}
)

// Form says how text was written.
type Form uint8

// The forms of text.
const (
	Bare Form = iota
	Quoted
	HereString
	Number
	// Verbatim is the rest of a command after --%.
	Verbatim
)
