package sdk

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

// TestSchemasMatchTheTypes holds the published schemas to the fields of the wire types, both ways.
func TestSchemasMatchTheTypes(t *testing.T) {
	effects, findings, description := filled[Effects]("read"), filled[Answer]("deny"), filled[Description]("read")
	description.Kind, description.Rules = KindFirewall, filled[[]Rule]("ask")
	for name, sample := range map[string]any{
		"effects": effects, "findings": findings, "description": description,
		"message": map[string]any{"text": "y"}, "reply": map[string]any{"reply": ReplyAlways},
	} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			var schema jsonschema.Schema
			text, err := os.ReadFile("../../docs/schemas/" + name + ".json")
			must(err)
			must(json.Unmarshal(text, &schema))
			resolved, err := schema.Resolve(nil)
			must(err)

			var decoded any
			text, err = json.Marshal(sample)
			must(err)
			must(json.Unmarshal(text, &decoded))
			must(resolved.Validate(decoded))
			sameKeys(t, &schema, decoded)
		})
	}
}

func sameKeys(t *testing.T, schema *jsonschema.Schema, value any) {
	t.Helper()
	if list, ok := value.([]any); ok {
		sameKeys(t, schema.Items, list[0])
	}
	if object, ok := value.(map[string]any); ok && schema.Properties != nil {
		if got, want := slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(maps.Keys(object)); !slices.Equal(got, want) {
			t.Fatalf("the schema has %v, the type %v", got, want)
		}
		for key, field := range object {
			sameKeys(t, schema.Properties[key], field)
		}
	}
}
