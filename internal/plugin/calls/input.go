package calls

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/text/strictjson"
)

const (
	// requestFields are the documented fields of a request, and caseFields those that only a case has.
	requestFields = "tool input cwd workspace touches session mode channel"
	caseFields    = "files symlinks contents git settings home"
	// labelFields say something about a call.
	labelFields = `id want rule risk expect expected verdict reason why name title description comment note notes
		label labels tag tags kind type category group source origin agent model user time timestamp meta metadata
		call_id case_id request_id run_id session_id tool_call_id tool_use_id trace_id`
	// foreignFields are what other formats call the input.
	foreignFields = "arguments argument args params parameters inputs kwargs tool_input toolInput tool_args toolArgs action_input"
)

// CheckInput refuses a call, decoded from data, whose arguments may stand in another field than
// "input". Such a call would be judged to do nothing. An empty "input" says that the tool takes no
// arguments, and is doubted only beside a field that is known to hold them.
func CheckInput(data []byte, input map[string]any) error {
	if len(input) > 0 {
		return nil
	}
	var fields map[string]any
	if err := strictjson.Decode(data, &fields); err != nil {
		return err
	}
	_, isCase := fields["want"]
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch {
		case !couldHoldArguments(fields[name]):
		case among(foreignFields, name):
			return fmt.Errorf(`the tool's arguments must be in "input", not in %q`, name)
		case input == nil && !among(requestFields, name) && !among(labelFields, name) && (!isCase || !among(caseFields, name)):
			return fmt.Errorf(`there is no "input", and %.80q is unknown: put the tool's arguments in "input", which is {} if it takes none`, name)
		}
	}
	return nil
}

func couldHoldArguments(value any) bool {
	switch value := value.(type) {
	case string:
		return value != ""
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 0
	}
	return false
}

func among(names, name string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(known string) bool { return strings.EqualFold(known, name) })
}
