package guardian

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// filterCodes are how servers say that a content filter stopped the prompt, in lower case.
var filterCodes = []string{
	"content_filter", "responsibleaipolicyviolation", "content management policy", // Azure
	"content_policy_violation", "invalid_prompt", // OpenAI
	"contentpolicyviolation", // LiteLLM, for any server behind it
}

// failure is an HTTP error. Its status is zero for any other error.
type failure struct {
	status  int
	message string
	// details is all that the server said, in lower case. It is only searched, since it can hold the key.
	details string
}

func httpFailure(err error) failure {
	if e, ok := errors.AsType[*openai.RequestError](err); ok {
		return failure{status: e.HTTPStatusCode, details: strings.ToLower(string(e.Body))}
	}
	e, ok := errors.AsType[*openai.APIError](err)
	if !ok {
		return failure{}
	}
	details := fmt.Sprintln(e.Code, e.Type, e.Message)
	if e.Param != nil {
		details += *e.Param + "\n"
	}
	if e.InnerError != nil {
		details += e.InnerError.Code
	}
	return failure{e.HTTPStatusCode, e.Message, strings.ToLower(details)}
}

func (f failure) mentions(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(f.details, text) })
}

// rejected reports a status that can be due to what the request holds, as opposed to the server's state.
func (f failure) rejected() bool {
	return slices.Contains([]int{
		http.StatusBadRequest, http.StatusForbidden, http.StatusNotAcceptable,
		http.StatusUnprocessableEntity, http.StatusUnavailableForLegalReasons,
	}, f.status)
}

func (f failure) filtered() bool { return f.rejected() && f.mentions(filterCodes...) }

func (f failure) tooLong() bool {
	return f.status == http.StatusRequestEntityTooLarge || f.mentions("context_length_exceeded", "context length", "context size")
}
