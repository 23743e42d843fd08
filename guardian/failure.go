package guardian

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// filterSigns are how servers say that a content filter stopped the prompt, in lower case.
var filterSigns = []string{
	"content_filter", "responsibleaipolicyviolation", "content management policy", // Azure
	"content_policy_violation", "invalid_prompt", // OpenAI
	"contentpolicyviolation", // LiteLLM, for any server behind it
}

// failure is an HTTP error. Its status is zero for any other error.
type failure struct {
	status  int
	message string
	// whole is all that the server said, in lower case. It is only searched, since it can hold the key.
	whole string
}

func httpFailure(err error) failure {
	if e, ok := errors.AsType[*openai.RequestError](err); ok {
		return failure{status: e.HTTPStatusCode, whole: strings.ToLower(string(e.Body))}
	}
	e, ok := errors.AsType[*openai.APIError](err)
	if !ok {
		return failure{}
	}
	whole := fmt.Sprintln(e.Code, e.Type, e.Message)
	if e.Param != nil {
		whole += *e.Param + "\n"
	}
	if e.InnerError != nil {
		whole += e.InnerError.Code
	}
	return failure{e.HTTPStatusCode, e.Message, strings.ToLower(whole)}
}

func (f failure) mentions(signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(f.whole, sign) })
}

// rejected reports a status that can be due to what the request holds, as opposed to the server's state.
func (f failure) rejected() bool {
	return slices.Contains([]int{
		http.StatusBadRequest, http.StatusForbidden, http.StatusNotAcceptable,
		http.StatusUnprocessableEntity, http.StatusUnavailableForLegalReasons,
	}, f.status)
}

func (f failure) filtered() bool { return f.rejected() && f.mentions(filterSigns...) }

func (f failure) tooLong() bool {
	return f.status == http.StatusRequestEntityTooLarge || f.mentions("context_length_exceeded", "context length", "context size")
}
