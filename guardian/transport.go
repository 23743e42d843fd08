package guardian

import (
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/text/redact"
)

// maxResponseBytes bounds the server's whole response.
const maxResponseBytes = 256 << 10

// fields are the members of a request. They stay encoded, since the order of the schema's properties matters.
type fields map[string]jsontext.Value

// optionalFields improve the answer, but some servers refuse them.
func optionalFields(config Config) fields {
	optional := fields{}
	if !isReasoningModel(config.Model) {
		// A tiny value is no substitute: llama.cpp divides by it, overflows, and picks an unlikely token.
		optional["temperature"] = jsontext.Value(`0`)
	}
	if config.DisableThinking {
		optional["chat_template_kwargs"] = jsontext.Value(`{"enable_thinking":false}`) // llama.cpp and vLLM
		if config.ReasoningEffort == "" {
			optional["reasoning_effort"] = jsontext.Value(`"none"`) // Ollama
		}
	}
	return optional
}

// optionalKey carries the optional fields past the library, which would leave a zero temperature out.
type optionalKey struct{}

// transport adds the optional fields to the library's request, and limits the response, which the library reads whole.
type transport struct{ base http.RoundTripper }

func (t transport) Do(original *http.Request) (*http.Response, error) {
	var all fields
	if err := json.UnmarshalRead(original.Body, &all); err != nil {
		return nil, err
	}
	optional, _ := original.Context().Value(optionalKey{}).(fields)
	maps.Copy(all, optional)
	request, err := http.NewRequestWithContext(original.Context(), original.Method, original.URL.String(), strings.NewReader(redact.Encode(all)))
	if err != nil {
		return nil, err
	}
	request.Header = original.Header
	// Calls and the key go to the configured address and nowhere else.
	client := http.Client{Transport: t.base, CheckRedirect: func(*http.Request, []*http.Request) error {
		return errors.New("the server redirects: set base_url to its final address")
	}}
	response, err := client.Do(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, err
}
