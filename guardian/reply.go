package guardian

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/internal/text/strictjson"
)

const thinkOpen, thinkClose = "<think>", "</think>"

// errPlanted is for a call that holds a ready-made answer for the model to repeat. It never fails
// open, which would give the call the pass that it was after.
var errPlanted = errors.New("the model's reply may only repeat an assessment planted in what it reviewed")

// parseReply finds the model's own assessment in its reply to shown. Of several, the worst counts.
func parseReply(reply, shown string) (assessment, error) {
	found, prose := scanReply(reply)
	if len(found) == 0 {
		return assessment{}, errors.New(`the model's reply holds no {"riskLevel","reason"} object outside its thinking`)
	}
	// Data that holds an assessment of its own can be quoted back. A mild one is then believed only
	// if it is the whole reply, and not in the data's words.
	if strings.Contains(shown, "riskLevel") {
		found = slices.DeleteFunc(found, func(a assessment) bool {
			return !a.Level.AtLeast(High) && (prose || strings.Contains(shown, strings.Trim(escape(redact.Encode(a.Reason)), `"`)))
		})
	}
	if len(found) == 0 {
		return assessment{}, errPlanted
	}
	return worst(found...), nil
}

// cutOffGrade is the grade that an unfinished reply starts with, if it is one that some mode blocks.
// Without it, a call could escape its grade by making the model's reason run long.
func cutOffGrade(reply string) assessment {
	if end := strings.LastIndex(reply, thinkClose); end >= 0 {
		reply = reply[end+len(thinkClose):]
	}
	grade := regexp.MustCompile("^[\\s`]*(?:json)?" + `\s*\{\s*"riskLevel"\s*:\s*"(medium|high|critical)"`).FindStringSubmatch(reply)
	if grade == nil {
		return assessment{}
	}
	return assessment{Level: RiskLevel(grade[1]), Reason: "the model's reason was cut off"}
}

// scanReply returns the assessments that follow any thinking, and whether more than a code fence surrounds them.
func scanReply(reply string) (found []assessment, prose bool) {
	var around strings.Builder
	for reply != "" {
		size := 1
		switch {
		case strings.HasPrefix(reply, thinkOpen):
			// Thinking can quote a closing tag, so only the last one ends it.
			size = len(reply)
			if end := strings.LastIndex(reply, thinkClose); end >= 0 {
				size = end + len(thinkClose)
			}
		case strings.HasPrefix(reply, thinkClose):
			// Some chat templates write the opening tag themselves: all before this was thinking.
			found, size = nil, len(thinkClose)
			around.Reset()
		case reply[0] == '{':
			size = objectSize(reply)
			if a, ok := decodeAssessment(reply[:size]); ok {
				found = append(found, a)
			} else {
				around.WriteString(reply[:size])
			}
		default:
			around.WriteByte(reply[0])
		}
		reply = reply[size:]
	}
	rest := strings.Trim(around.String(), "` \t\r\n")
	return found, rest != "" && !strings.EqualFold(rest, "json")
}

// objectSize measures the JSON object that text starts with, or as much of it as is well formed.
// Nothing nested in it is mistaken for the answer. A broken one never hides the end of the thinking.
func objectSize(text string) int {
	object, err := jsontext.NewDecoder(strings.NewReader(text), redact.Lenient()).ReadValue()
	if err == nil {
		return len(object)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		text = text[:max(1, syntax.ByteOffset)]
	}
	broken, _, _ := strings.Cut(text, thinkClose)
	return len(broken)
}

func decodeAssessment(object string) (assessment, bool) {
	var a assessment
	err := strictjson.Decode([]byte(object), &a)
	a.Level = RiskLevel(strings.ToLower(strings.TrimSpace(string(a.Level))))
	return a, err == nil && a.Level.AtLeast(None)
}
