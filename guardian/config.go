package guardian

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"
	defaultTimeout = 15 * time.Second
	// defaultPartBytes leaves room for the prompt and the answer in a context of 4,096 tokens.
	// Ollama has that by default, and drops what does not fit without saying so.
	defaultPartBytes  = 6000
	minPartBytes      = 2000
	defaultMaxParts   = 32
	defaultDeflection = "I can't act on that message. Please rephrase what you need."
)

// Config sets up a [Guardian]. Only Model is required, and only when a mode is on.
type Config struct {
	// Mode applies to tool calls. The default is Off.
	Mode Mode
	// MessageMode applies to inbound chat messages. The default is Mode.
	MessageMode Mode
	// OnBlock is the verdict for a blocked call: Deny, the default, or Ask to hand it to a person.
	OnBlock sdk.Verdict
	// Lift lists the IDs of key rules that are left to the model's judgement.
	Lift []string

	// BaseURL is an OpenAI-compatible API, up to and including "/v1". The default is OpenAI's.
	BaseURL string
	Model   string
	// APIKey is sent as a bearer token, and appears in no error, log or audit event.
	APIKey string
	// Timeout bounds one review, all its parts included. The default is 15 seconds.
	Timeout time.Duration

	// Prompt and MessagePrompt replace the built-in guidance on what is risky. The instructions on
	// untrusted data and on the answer's format are always appended.
	Prompt, MessagePrompt string
	// Deflection is the reply to send in place of acting on a blocked message.
	Deflection string

	// PartBytes is the most text shown in one request. The default is 6,000; the least is 2,000.
	PartBytes int
	// MaxParts is the most requests that one long call or message is split into. The default is 32.
	MaxParts int
	// MaxTokens caps the answer, hidden reasoning included. The default is 1,024, and 4,096 for
	// OpenAI's reasoning models.
	MaxTokens int
	// MaxTokensField carries the cap: "max_tokens", the only one that Ollama reads, or
	// "max_completion_tokens". The default is the first, except for OpenAI's reasoning models.
	MaxTokensField string
	// ResponseFormat is "json_schema", the default, or "json_object" or "text" for servers without it.
	ResponseFormat string
	// ReasoningEffort is passed on if set.
	ReasoningEffort string
	// DisableThinking asks Ollama, llama.cpp and vLLM to turn a model's thinking off.
	DisableThinking bool

	// Audit receives guardian_review, prompt_review and injection_detected events.
	Audit audit.Sink
	// Logger is told of every failure of the model.
	Logger hclog.Logger
	// Transport defaults to [http.DefaultTransport].
	Transport http.RoundTripper
}

func (c Config) withDefaults() Config {
	c.Mode = cmp.Or(c.Mode, Off)
	c.MessageMode = cmp.Or(c.MessageMode, c.Mode)
	c.OnBlock = cmp.Or(c.OnBlock, sdk.Deny)
	c.BaseURL = cmp.Or(c.BaseURL, defaultBaseURL)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	c.Prompt = cmp.Or(c.Prompt, callPrompt(c.Lift)) + answerFormat
	c.MessagePrompt = cmp.Or(c.MessagePrompt, messagePrompt) + answerFormat
	c.Deflection = cmp.Or(c.Deflection, defaultDeflection)
	c.PartBytes = cmp.Or(c.PartBytes, defaultPartBytes)
	c.MaxParts = cmp.Or(c.MaxParts, defaultMaxParts)
	c.ResponseFormat = cmp.Or(c.ResponseFormat, "json_schema")
	c.Audit = cmp.Or(c.Audit, audit.Discard)
	c.Logger = cmp.Or(c.Logger, hclog.NewNullLogger())
	return c
}

func (c Config) check() error {
	switch {
	case !c.Mode.valid():
		return fmt.Errorf("mode: %q is not a mode: use off, monitor, guard or strict", c.Mode)
	case !c.MessageMode.valid():
		return fmt.Errorf("message_mode: %q is not a mode: use off, monitor, guard or strict", c.MessageMode)
	case c.OnBlock != sdk.Deny && c.OnBlock != sdk.Ask:
		return fmt.Errorf("on_block: use deny or ask, not %q", c.OnBlock)
	case c.Model == "" && (c.Mode != Off || c.MessageMode != Off):
		return errors.New("model: name the model that reviews, or set mode to off")
	case strings.ContainsFunc(c.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("api_key: it holds a space, a line break or a character outside ASCII; give the key alone")
	case c.Timeout < 0:
		return errors.New("timeout: it cannot be negative")
	case c.MaxParts < 0:
		return errors.New("max_parts: it cannot be negative")
	case c.MaxTokens < 0:
		return errors.New("max_tokens: it cannot be negative")
	case c.PartBytes < minPartBytes:
		return fmt.Errorf("part_bytes: use at least %d", minPartBytes)
	case !slices.Contains([]string{"", "max_tokens", "max_completion_tokens"}, c.MaxTokensField):
		return fmt.Errorf("max_tokens_field: use max_tokens or max_completion_tokens, not %q", c.MaxTokensField)
	case !slices.Contains([]string{"json_schema", "json_object", "text"}, c.ResponseFormat):
		return fmt.Errorf("response_format: use json_schema, json_object or text, not %q", c.ResponseFormat)
	}
	return cmp.Or(checkBaseURL(c.BaseURL), checkLift(c.Lift))
}

// checkBaseURL never repeats the address, which may hold a password.
func checkBaseURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" {
		return errors.New("base_url: it is not an http or https address such as http://127.0.0.1:11434/v1")
	}
	if parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return errors.New("base_url: it cannot hold a user, a query or a fragment; give a key as the API key")
	}
	return nil
}
