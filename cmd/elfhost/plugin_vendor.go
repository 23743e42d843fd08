package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/bundle"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/registry"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const defaultKeyName = "elfhost"

func pluginVendorCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "keygen", Usage: "Make a signing key: NAME.key and NAME.pub, in minisign's format", ArgsUsage: "[NAME]",
		Description: "NAME defaults to " + defaultKeyName + ". An existing key is never overwritten.",
		Flags:       []cli.Flag{passwordFlag(), &cli.BoolFlag{Name: "no-password", Usage: "leave the key unencrypted"}},
		Action:      generateKey,
	}, {
		Name: "sign", Usage: "Sign a plugin, in place of any signature that it has", ArgsUsage: "FILE",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "key", Value: defaultKeyName + ".key", Usage: "the secret key's `FILE`"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to this `FILE`", DefaultText: "the plugin's own"},
			passwordFlag(),
		},
		Action: signPlugin,
	}, {
		Name: "verify", Usage: "Check a plugin's signature", ArgsUsage: "FILE|oci://REF",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "key", Usage: "a public `KEY`, or its file", DefaultText: "those under [trust] in config.toml"},
			plainHTTPFlag(),
		},
		Action: verifyPlugin,
	}, {
		Name: "push", Usage: "Upload a plugin to an OCI registry, with Docker's credentials", ArgsUsage: "FILE oci://REF",
		Flags:  []cli.Flag{plainHTTPFlag()},
		Action: pushPlugin,
	}}
}

func generateKey(c *cli.Context) error {
	if c.NArg() > 1 {
		return wantArgs(c, 1)
	}
	name := strings.TrimSuffix(cmp.Or(c.Args().First(), defaultKeyName), ".key")
	password, err := newPassword(c)
	if err != nil {
		return err
	}
	public, err := bundle.CreateKeys(name+".key", name+".pub", password)
	if err != nil {
		return err
	}
	protection := "encrypted"
	if password == "" {
		protection = "NOT encrypted"
	}
	p := newPrinter(c)
	p.line("Wrote the secret key %[1]s.key (%[2]s) and the public key %[1]s.pub.", name, protection)
	p.text(fmt.Sprintf("Operators trust it with this in config.toml:\n\n[[trust.keys]]\nkey = %q\nplugins = [\"NAME\"]", public))
	return p.flush()
}

func signPlugin(c *cli.Context) error {
	if err := wantArgs(c, 1); err != nil {
		return err
	}
	wasm, plugin, err := describeFile(c, c.Args().First())
	if err != nil {
		return err
	}
	key, err := bundle.ReadSecretKey(c.String("key"), func() (string, error) { return existingPassword(c) })
	if err != nil {
		return err
	}
	if wasm, err = bundle.Sign(wasm, key, plugin.Name, plugin.Version); err != nil {
		return err
	}
	if err := atomic.WriteFile(cmp.Or(c.String("output"), c.Args().First()), bytes.NewReader(wasm)); err != nil {
		return err
	}
	return say(c, "Signed %s %s with the key %s: %s", plugin.Name, plugin.Version, bundle.KeyID(key.ID()), host.Digest(wasm))
}

func verifyPlugin(c *cli.Context) error {
	wasm, err := fetchPlugin(c)
	if err != nil {
		return err
	}
	claim, err := bundle.ReadSignature(wasm)
	if err != nil {
		return err
	}
	keys, err := keysFor(c, claim.Name)
	if err != nil {
		return err
	}
	signature, err := bundle.Verify(wasm, keys)
	if errors.Is(err, bundle.ErrUnknownKey) && c.IsSet("key") {
		return fmt.Errorf("the module is signed with another key, %s", claim.KeyID)
	} else if err != nil {
		return err
	}
	plugin, err := describeModule(c, wasm)
	if err := cmp.Or(err, signature.Covers(plugin.Name, plugin.Version)); err != nil {
		return err
	}
	return say(c, "Verified %s %s, signed with the key %s: %s", plugin.Name, plugin.Version, signature.KeyID, host.Digest(wasm))
}

// keysFor returns the key given, trusted for this name, or else the config's keys.
func keysFor(c *cli.Context, name string) ([]bundle.Key, error) {
	if c.IsSet("key") {
		public, err := bundle.ReadPublicKey(c.String("key"))
		return []bundle.Key{{Public: public, Plugins: []string{name}}}, err
	}
	rules, err := loadRules(c, policy.Options{})
	if err != nil {
		return nil, err
	}
	return rules.Config.Trust.Keys, rules.Close()
}

func pushPlugin(c *cli.Context) error {
	if err := wantArgs(c, 2); err != nil {
		return err
	}
	wasm, plugin, err := describeFile(c, c.Args().First())
	if err != nil {
		return err
	}
	if _, err := bundle.ReadSignature(wasm); errors.Is(err, bundle.ErrUnsigned) {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "elfhost: the module is not signed; operators who require a signature will refuse it")
	} else if err != nil {
		return err
	}
	pinned, err := registryOf(c).Push(c.Context, c.Args().Get(1), wasm, plugin.Name, plugin.Version)
	if err != nil {
		return err
	}
	return say(c, "Pushed %s %s: %s", plugin.Name, plugin.Version, pinned)
}

func plainHTTPFlag() cli.Flag {
	return &cli.BoolFlag{Name: "plain-http", Usage: "reach the registry without TLS", DefaultText: "only on loopback"}
}

func registryOf(c *cli.Context) registry.Client {
	if c.IsSet("plain-http") {
		return registry.Client{PlainHTTP: new(c.Bool("plain-http"))}
	}
	return registry.Client{}
}

// fetchPlugin returns the module that a command's one argument names: a file, or an artifact in a registry.
func fetchPlugin(c *cli.Context) ([]byte, error) {
	if err := wantArgs(c, 1); err != nil {
		return nil, err
	}
	if source := c.Args().First(); registry.IsReference(source) {
		return registryOf(c).Pull(c.Context, source, host.MaxModuleBytes)
	}
	return readPluginFile(c.Args().First())
}

func describeFile(c *cli.Context, path string) ([]byte, sdk.Description, error) {
	wasm, err := readPluginFile(path)
	if err != nil {
		return nil, sdk.Description{}, err
	}
	description, err := describeModule(c, wasm)
	return wasm, description, err
}

func describeModule(c *cli.Context, wasm []byte) (sdk.Description, error) {
	place, err := placeOf(c)
	if err != nil {
		return sdk.Description{}, err
	}
	plugin, err := host.Load(c.Context, wasm, host.Options{CacheDir: place.Dir.Cache()})
	if err != nil {
		return sdk.Description{}, err
	}
	return plugin.Description(), plugin.Close()
}

// readPluginFile reads a module, which may come from a pipe, and no more of it than could load.
func readPluginFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	wasm, err := io.ReadAll(io.LimitReader(file, host.MaxModuleBytes+1))
	if len(wasm) > host.MaxModuleBytes {
		return nil, fmt.Errorf("%s is too large: the limit for a module is %d MiB", path, host.MaxModuleBytes>>20)
	}
	return wasm, err
}
