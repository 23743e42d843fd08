package daemon

import (
	"fmt"
	"testing"
)

func TestRuleLabelsAreBounded(t *testing.T) {
	m, labels := &metrics{rules: map[string]bool{"": true}}, map[string]bool{}
	for i := range 2 * maxRuleLabels {
		labels[m.ruleLabel(fmt.Sprint("acme.", i))] = true
	}
	if len(labels) != maxRuleLabels+1 || !labels[otherRules] || m.ruleLabel("acme.0") != "acme.0" || m.ruleLabel("") != "" {
		t.Errorf("got %v", labels)
	}
}
