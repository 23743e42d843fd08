package host

import (
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestLabelsInAnAnswer(t *testing.T) {
	longest := strings.Repeat("x", sdk.MaxLabelBytes)
	if got, err := decodeAnswer([]byte(`{"findings":[],"labels":["a","` + longest + `"]}`)); err != nil || !slices.Equal(got.Labels, []string{"a", longest}) {
		t.Errorf("got %+v, %v", got, err)
	}
	for labels, want := range map[string]string{
		`[""]`: "0 bytes", `["` + longest + `x"]`: "513 bytes", `"a"`: "labels", `[1]`: "must be a string",
		`[` + strings.Repeat(`"a",`, sdk.MaxLabels) + `"a"]`: "257 labels",
	} {
		if got, err := decodeAnswer([]byte(`{"findings":[],"labels":` + labels + `}`)); err == nil || !strings.Contains(err.Error(), want) || got.Labels != nil {
			t.Errorf("%.40s: got %v, want %q", labels, err, want)
		}
	}
}
