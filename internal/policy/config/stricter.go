package config

import (
	"cmp"
	"slices"

	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// This file says what is stricter for each key of [permission], [trust], [guardian] and [audit].
// A floor that leaves a section out has no say in it.

// mergePermission takes the strictest mode and the shortest time-out, after which a request is denied.
func (c *Config) mergePermission() (p Permission) {
	for _, layer := range c.layers() {
		p.Mode = permission.Stricter(p.Mode, layer.Permission.Mode)
		if timeout := layer.Permission.Timeout; timeout.Duration > 0 && (p.Timeout.Duration == 0 || timeout.Duration < p.Timeout.Duration) {
			p.Timeout = timeout
		}
	}
	return p
}

// mergeTrust keeps a key for those plugins for which every layer that requires signatures lists it.
func (c *Config) mergeTrust() Trust {
	t := Trust{Keys: gather(c, func(l *Config) []signing.Key { return l.Trust.Keys })}
	for _, layer := range c.layers() {
		if layer.Trust.Required {
			t.Required = true
			for i, key := range t.Keys {
				t.Keys[i].Plugins = common(key.Plugins, layer.Trust.signedBy(key))
			}
		}
	}
	t.Keys = slices.DeleteFunc(t.Keys, func(key signing.Key) bool { return len(key.Plugins) == 0 })
	return t
}

// signedBy names the plugins that a key may sign.
func (t Trust) signedBy(key signing.Key) (plugins []string) {
	for _, trusted := range t.Keys {
		if trusted.Public.Equal(key.Public) {
			plugins = append(plugins, trusted.Plugins...)
		}
	}
	return plugins
}

func stricterReview(a, b guardian.Mode) guardian.Mode {
	loosestFirst := []guardian.Mode{guardian.Off, guardian.Monitor, guardian.Guard, guardian.Strict}
	return loosestFirst[max(0, slices.Index(loosestFirst, a), slices.Index(loosestFirst, b))]
}

func (g Guardian) reviews() bool { return stricterReview(g.Mode, g.MessageMode) != guardian.Off }

// mergeGuardian takes the model, with its address, key, prompts and limits, from the first layer that has
// reviews on: any of those could make every review pass, and no layer's key may go to another's address.
func (c *Config) mergeGuardian() Guardian {
	g, layers := c.Local.Guardian, c.layers()
	if first := slices.IndexFunc(layers, func(l *Config) bool { return l.Guardian.reviews() }); first >= 0 {
		g = layers[first].Guardian
	}
	g.MessageMode, g.OnBlock = cmp.Or(g.MessageMode, g.Mode), cmp.Or(g.OnBlock, sdk.Deny)
	for _, layer := range layers {
		other := layer.Guardian
		g.Mode, g.MessageMode = stricterReview(g.Mode, other.Mode), stricterReview(g.MessageMode, cmp.Or(other.MessageMode, other.Mode))
		if other.OnBlock == sdk.Deny || other.OnBlock == "" && other.reviews() {
			g.OnBlock = sdk.Deny
		}
		if other.Lift != nil || other.reviews() {
			g.Lift = common(g.Lift, other.Lift)
		}
	}
	g.Settings.Mode, g.Settings.MessageMode, g.Settings.OnBlock, g.Settings.Lift = g.Mode, g.MessageMode, g.OnBlock, g.Lift
	return g
}

// mergeAudit keeps a record for as long as the local settings, or a floor that has a limit, would. So a floor never
// deletes records, and a small max_size cannot undo its max_age. The first layer that names a collector gets the export.
func (c *Config) mergeAudit() Audit {
	a := c.Local.Audit
	for _, floor := range slices.Backward(c.Floors) {
		f := floor.Settings.Audit
		if f.MaxAge.Duration > 0 || f.MaxSize.Bytes > 0 {
			a.MaxAge.Duration, a.MaxSize.Bytes = higherLimit(a.MaxAge.Duration, f.MaxAge.Duration), higherLimit(a.MaxSize.Bytes, f.MaxSize.Bytes)
		}
		if f.OTLP.URL != "" {
			a.OTLP = f.OTLP
		}
	}
	return a
}

// higherLimit takes zero for no limit.
func higherLimit[T ~int64](a, b T) T {
	if a == 0 || b == 0 {
		return 0
	}
	return max(a, b)
}
