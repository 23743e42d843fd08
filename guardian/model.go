package guardian

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"

	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
)

const (
	// maxReasonRunes bounds the model's reason, and the server's words in an error.
	maxReasonRunes = 500

	defaultMaxTokens          = 1024
	defaultReasoningMaxTokens = 4096
)

// model asks an OpenAI-compatible server for one assessment at a time.
type model struct {
	client   *openai.Client
	template openai.ChatCompletionRequest
	key      string
	// optional holds the optional fields that the server has not refused.
	optional atomic.Pointer[fields]
}

func newModel(config Config) (*model, error) {
	template := requestTemplate(config)
	// The library would refuse every call in the same way, and Guard would let them all through.
	if err := openai.NewReasoningValidator().Validate(template); err != nil {
		return nil, fmt.Errorf("model: max_tokens_field or reasoning_effort does not suit %q: %w", config.Model, err)
	}
	settings := openai.DefaultConfig(config.APIKey)
	settings.BaseURL = config.BaseURL
	settings.HTTPClient = transport{config.Transport}
	m := &model{client: openai.NewClientWithConfig(settings), template: template, key: config.APIKey}
	m.optional.Store(new(optionalFields(config)))
	return m, nil
}

func requestTemplate(config Config) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Model: config.Model, ReasoningEffort: config.ReasoningEffort}
	field, limit := "max_completion_tokens", defaultReasoningMaxTokens
	if !isReasoningModel(config.Model) {
		field, limit = "max_tokens", defaultMaxTokens
	}
	if cmp.Or(config.MaxTokensField, field) == "max_tokens" {
		request.MaxTokens = cmp.Or(config.MaxTokens, limit) //nolint:staticcheck // Ollama reads no other field.
	} else {
		request.MaxCompletionTokens = cmp.Or(config.MaxTokens, limit)
	}
	switch format := openai.ChatCompletionResponseFormatType(config.ResponseFormat); format {
	case openai.ChatCompletionResponseFormatTypeJSONSchema:
		request.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: format, JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
			Name: "assessment", Schema: jsontext.Value(answerSchema), Strict: true,
		}}
	case openai.ChatCompletionResponseFormatTypeJSONObject:
		request.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: format}
	}
	return request
}

// isReasoningModel asks the library whether the model refuses a temperature, looking past a
// gateway's prefix such as "openai/".
func isReasoningModel(name string) bool {
	return openai.NewReasoningValidator().Validate(openai.ChatCompletionRequest{Model: path.Base(name), Temperature: 0.5}) != nil
}

func (m *model) assess(ctx context.Context, prompt, shown string) (assessment, error) {
	response, err := m.complete(ctx, prompt, shown)
	if wait, ok := retryAfter(ctx, response.Header(), err); ok {
		select {
		case <-time.After(wait):
			response, err = m.complete(ctx, prompt, shown)
		case <-ctx.Done():
		}
	}
	if err == nil {
		return m.read(response, shown)
	}
	if m.refusesText(ctx, prompt, httpFailure(err)) {
		return refusal("the server's content filter refused to have it reviewed"), nil
	}
	return assessment{}, m.explain(ctx, err)
}

// complete sends one request, and again without each optional field that the server's error
// names. A field is given up for good only if that helps, since an error can also quote the call.
func (m *model) complete(ctx context.Context, prompt, shown string) (openai.ChatCompletionResponse, error) {
	request := m.template
	request.Messages = []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: prompt},
		{Role: openai.ChatMessageRoleUser, Content: shown},
	}
	before := m.optional.Load()
	for wanted := maps.Clone(*before); ; {
		response, err := m.client.CreateChatCompletion(context.WithValue(ctx, optionalKey{}, wanted), request)
		if err == nil && len(wanted) < len(*before) {
			m.optional.Store(&wanted)
		}
		failed, sent := httpFailure(err), len(wanted)
		if !failed.rejected() || failed.filtered() {
			return response, err
		}
		if maps.DeleteFunc(wanted, func(name string, _ jsontext.Value) bool { return failed.mentions(name) }); len(wanted) == sent {
			return response, err
		}
	}
}

// refusesText tells a filter from a fault. A server that gives no known code is sent harmless text:
// if it takes that, the call's own text was the cause.
func (m *model) refusesText(ctx context.Context, prompt string, failed failure) bool {
	if failed.filtered() || !failed.rejected() || failed.tooLong() {
		return failed.filtered()
	}
	_, err := m.complete(ctx, prompt, delimit("hello"))
	return err == nil
}

// refusal grades text that the model or its server would not review. As a failure it would pass in
// Guard, and adding an injection to a harmful call would be a way through.
func refusal(reason string) assessment { return assessment{Level: High, Reason: reason, refused: true} }

// retryAfter allows one more try when the server names a wait of under half the time left.
func retryAfter(ctx context.Context, header http.Header, err error) (time.Duration, bool) {
	if failed := httpFailure(err); failed.status != http.StatusTooManyRequests || failed.mentions("insufficient_quota") {
		return 0, false
	}
	seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 16)
	wait := time.Duration(seconds) * time.Second
	deadline, _ := ctx.Deadline()
	return wait, err == nil && wait < time.Until(deadline)/2
}

// read finds the assessment in a response that arrived without an error.
func (m *model) read(response openai.ChatCompletionResponse, shown string) (assessment, error) {
	if len(response.Choices) == 0 {
		return assessment{}, errors.New("the server's response is empty: check that base_url is an OpenAI-compatible API")
	}
	switch choice := response.Choices[0]; {
	case choice.Message.Refusal != "" || choice.FinishReason == openai.FinishReasonContentFilter:
		return refusal("the model refused to review it"), nil
	case choice.FinishReason == openai.FinishReasonLength:
		return cutOffGrade(choice.Message.Content), errors.New("the model's reply was cut off: raise max_tokens, or set disable_thinking")
	case strings.TrimSpace(choice.Message.Content) == "":
		return assessment{}, errors.New("the model's reply is empty")
	default:
		answer, err := parseReply(choice.Message.Content, shown)
		answer.Reason = m.clean(answer.Reason)
		return answer, err
	}
}

// explain rewrites the library's error, which can hold the key and a whole response, and does not wrap it.
func (m *model) explain(ctx context.Context, err error) error {
	failed := httpFailure(err)
	status := failed.status
	_, oversized := errors.AsType[*http.MaxBytesError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case oversized:
		return fmt.Errorf("the server's response is larger than %d KiB", maxResponseBytes>>10)
	case status == 0:
		return fmt.Errorf("the request to the model failed: %s", m.clean(err.Error()))
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		// The server's message is left out: it often quotes part of the key.
		return fmt.Errorf("the server rejected the API key (HTTP %d): check the key and its rights", status)
	case failed.tooLong():
		return fmt.Errorf("%w: a part does not fit the model's context (HTTP %d); lower part_bytes", errTooLong, status)
	default:
		return fmt.Errorf("the server answered HTTP %d: %s", status, m.clean(cmp.Or(failed.message, http.StatusText(status))))
	}
}

// clean makes the server's words fit for a log line. Here even a short key is worth masking.
func (m *model) clean(text string) string {
	if len(m.key) > 1 {
		text = strings.ReplaceAll(text, m.key, redact.Mask)
	}
	return plain.Shorten(plain.Line(strings.Join(strings.Fields(redact.Text(text)), " ")), maxReasonRunes)
}
