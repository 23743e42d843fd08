package guardian

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/sashabaranov/go-openai"
)

// maxResponseBytes bounds the server's whole response.
const maxResponseBytes = 256 << 10

// hints are the fields of a request that improve the answer, and that some servers refuse.
type hints map[string]any

func hintsFor(config Config) hints {
	wanted := hints{}
	if !isReasoningModel(config.Model) {
		// Nothing stands in for zero. llama.cpp divides by a tiny value, overflows, and picks an unlikely token.
		wanted["temperature"] = 0
	}
	if config.DisableThinking {
		wanted["chat_template_kwargs"] = map[string]bool{"enable_thinking": false} // llama.cpp and vLLM
		if config.ReasoningEffort == "" {
			wanted["reasoning_effort"] = openai.ReasoningEffortNone // Ollama
		}
	}
	return wanted
}

// hintsKey carries a request's hints through the library, which leaves a zero out.
type hintsKey struct{}

func withHints(ctx context.Context, h hints) context.Context {
	return context.WithValue(ctx, hintsKey{}, h)
}

// transport adds the hints to the library's request, and limits the response, which the library reads whole.
type transport struct{ client *http.Client }

func newTransport(base http.RoundTripper) transport {
	return transport{&http.Client{
		Transport: base,
		// Calls and the key go to the configured address and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error {
			return errors.New("the server redirects: set base_url to its final address")
		},
	}}
}

func (t transport) Do(plain *http.Request) (*http.Response, error) {
	var written map[string]json.RawMessage // Raw, since the order of the schema's properties matters.
	if err := json.NewDecoder(plain.Body).Decode(&written); err != nil {
		return nil, err
	}
	fields := map[string]any{}
	for name, value := range written {
		fields[name] = value
	}
	wanted, _ := plain.Context().Value(hintsKey{}).(hints)
	for name, value := range wanted {
		fields[name] = value
	}
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	request := plain.Clone(plain.Context())
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	response, err := t.client.Do(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, err
}
