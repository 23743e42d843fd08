package guardian

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/elfhost/elfhost/internal/plain"
	"github.com/elfhost/elfhost/internal/redact"
)

const (
	// maxResponseBytes bounds the server's whole response.
	maxResponseBytes = 256 << 10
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
}

func newModel(config Config) (*model, error) {
	template := requestTemplate(config)
	// The library would refuse every call in the same way, and Guard would let them all through.
	if err := openai.NewReasoningValidator().Validate(template); err != nil {
		return nil, fmt.Errorf("model: max_tokens_field or reasoning_effort does not suit %q: %w", config.Model, err)
	}
	settings := openai.DefaultConfig(config.APIKey)
	settings.BaseURL = config.BaseURL
	settings.HTTPClient = cappedClient{&http.Client{
		Transport: config.Transport,
		// Calls and the key go to the configured address and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error {
			return errors.New("the server redirects: set base_url to its final address")
		},
	}}
	return &model{client: openai.NewClientWithConfig(settings), template: template, key: config.APIKey}, nil
}

func requestTemplate(config Config) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Model: config.Model, ReasoningEffort: config.ReasoningEffort}
	field, limit := "max_completion_tokens", defaultReasoningMaxTokens
	if !isReasoningModel(config.Model) {
		field, limit = "max_tokens", defaultMaxTokens
		request.Temperature = math.SmallestNonzeroFloat32 // The library leaves a zero out.
	}
	if cmp.Or(config.MaxTokensField, field) == "max_tokens" {
		request.MaxTokens = cmp.Or(config.MaxTokens, limit) //nolint:staticcheck // Ollama reads no other field.
	} else {
		request.MaxCompletionTokens = cmp.Or(config.MaxTokens, limit)
	}
	switch format := openai.ChatCompletionResponseFormatType(config.ResponseFormat); format {
	case openai.ChatCompletionResponseFormatTypeJSONSchema:
		request.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: format, JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
			Name: "assessment", Schema: json.RawMessage(answerSchema), Strict: true,
		}}
	case openai.ChatCompletionResponseFormatTypeJSONObject:
		request.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: format}
	}
	if config.DisableThinking {
		request.ChatTemplateKwargs = map[string]any{"enable_thinking": false}
	}
	return request
}

// isReasoningModel asks the library whether the model refuses a temperature, looking past a
// gateway's prefix such as "openai/".
func isReasoningModel(name string) bool {
	return openai.NewReasoningValidator().Validate(openai.ChatCompletionRequest{Model: path.Base(name), Temperature: 0.5}) != nil
}

// cappedClient limits the response, which the library reads whole.
type cappedClient struct{ client *http.Client }

func (c cappedClient) Do(request *http.Request) (*http.Response, error) {
	response, err := c.client.Do(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, err
}

func (m *model) assess(ctx context.Context, prompt, shown string) (assessment, error) {
	request := m.template
	request.Messages = []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: prompt},
		{Role: openai.ChatMessageRoleUser, Content: shown},
	}
	response, err := m.client.CreateChatCompletion(ctx, request)
	if wait, ok := retryAfter(ctx, response.Header(), err); ok {
		select {
		case <-time.After(wait):
			response, err = m.client.CreateChatCompletion(ctx, request)
		case <-ctx.Done():
		}
	}
	if err != nil {
		return assessment{}, m.explain(ctx, err)
	}
	reply, err := replyText(response)
	if err != nil {
		return assessment{}, err
	}
	answer, err := parseReply(reply, shown)
	answer.Reason = m.clean(answer.Reason)
	return answer, err
}

// retryAfter allows one more try when the server names a wait of under half the time left.
func retryAfter(ctx context.Context, header http.Header, err error) (time.Duration, bool) {
	if status, code, _ := httpFailure(err); status != http.StatusTooManyRequests || code == "insufficient_quota" {
		return 0, false
	}
	seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 16)
	wait := time.Duration(seconds) * time.Second
	deadline, _ := ctx.Deadline()
	return wait, err == nil && wait < time.Until(deadline)/2
}

// replyText refuses the responses that arrive without an error and are still no answer.
func replyText(response openai.ChatCompletionResponse) (string, error) {
	if len(response.Choices) == 0 {
		return "", errors.New("the server's response is empty: check that base_url is an OpenAI-compatible API")
	}
	switch choice := response.Choices[0]; {
	case choice.Message.Refusal != "" || choice.FinishReason == openai.FinishReasonContentFilter:
		return "", errors.New("the model refused to answer")
	case choice.FinishReason == openai.FinishReasonLength:
		return "", errors.New("the model's reply was cut off: raise max_tokens, or set disable_thinking")
	case strings.TrimSpace(choice.Message.Content) == "":
		return "", errors.New("the model's reply is empty")
	default:
		return choice.Message.Content, nil
	}
}

// explain rewrites the library's error, which can hold the key and a whole response, and does not wrap it.
func (m *model) explain(ctx context.Context, err error) error {
	status, code, message := httpFailure(err)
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
	case status == http.StatusRequestEntityTooLarge || code == "context_length_exceeded" ||
		strings.Contains(message, "context length") || strings.Contains(message, "context size"):
		return fmt.Errorf("%w: a part does not fit the model's context (HTTP %d); lower part_bytes", errTooLong, status)
	default:
		return fmt.Errorf("the server answered HTTP %d: %s", status, m.clean(cmp.Or(message, http.StatusText(status))))
	}
}

// httpFailure unpacks an HTTP error. The status is zero for any other error.
func httpFailure(err error) (status int, code, message string) {
	if failure, ok := errors.AsType[*openai.RequestError](err); ok {
		return failure.HTTPStatusCode, "", ""
	}
	if failure, ok := errors.AsType[*openai.APIError](err); ok {
		return failure.HTTPStatusCode, fmt.Sprint(failure.Code), failure.Message
	}
	return 0, "", ""
}

// clean makes the server's words fit for a log line. Here even a short key is worth masking.
func (m *model) clean(text string) string {
	if len(m.key) > 1 {
		text = strings.ReplaceAll(text, m.key, redact.Mask)
	}
	return plain.Shorten(plain.Line(strings.Join(strings.Fields(redact.Text(text)), " ")), maxReasonRunes)
}
