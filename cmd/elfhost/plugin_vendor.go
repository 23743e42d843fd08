package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aead.dev/minisign"
	"github.com/natefinch/atomic"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/author"
	"github.com/elfhost/elfhost/internal/plugin/registry"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/text/plain"
)

const (
	defaultKeyName = "elfhost"
	vouchHelp      = "A plugin that fails the cases that it carries is refused.\n"
)

func pluginVendorCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "keygen", Usage: "Make a signing key: NAME.key and NAME.pub, in minisign's format", ArgsUsage: "[NAME]",
		Description: "NAME defaults to " + defaultKeyName + ". An existing key is never overwritten.",
		Flags:       []cli.Flag{passwordFlag(), &cli.BoolFlag{Name: "no-password", Usage: "leave the key unencrypted"}},
		Action:      generateKey,
	}, {
		Name: "sign", Usage: "Sign a plugin, in place of any signature that it has", ArgsUsage: "[FILE]",
		Description: vouchHelp + sourceHelp,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "key", Usage: "the secret key's `FILE`", DefaultText: "the one .key file in the current folder"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to this `FILE`", DefaultText: "the plugin's own"},
			passwordFlag(),
		},
		Before: func(c *cli.Context) error {
			if c.NArg() > 1 {
				return misuse(c, "expected one plugin, and the key as --key FILE")
			}
			return nil
		},
		Action: withTools(signPlugin),
	}, {
		Name: "verify", Usage: "Check a plugin's signature", ArgsUsage: "[FILE|oci://REF]",
		Description: sourceHelp,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "key", Usage: "a public `KEY`, or its file", DefaultText: "those under [trust] in config.toml"},
			plainHTTPFlag(),
		},
		Action: withTools(verifyPlugin),
	}, {
		Name: "push", Usage: "Upload a plugin to an OCI registry, with Docker's credentials", ArgsUsage: "[FILE] oci://REF",
		Description: vouchHelp + sourceHelp,
		Flags:       []cli.Flag{plainHTTPFlag()},
		Action:      withTools(pushPlugin),
	}}
}

func generateKey(c *cli.Context) error {
	name := strings.TrimSuffix(cmp.Or(c.Args().First(), defaultKeyName), ".key")
	password, err := newPassword(c)
	if err != nil {
		return err
	}
	public, err := signing.CreateKeys(name+".key", name+".pub", password)
	if err != nil {
		return err
	}
	protection := "encrypted"
	if password == "" {
		protection = "NOT encrypted"
	}
	return printText(c, fmt.Sprintf("Wrote the secret key %[1]s.key (%[2]s) and the public key %[1]s.pub.\n"+
		"Operators trust it with this in config.toml:\n\n[[trust.keys]]\nkey = %[3]q\nplugins = [\"NAME\"]", plain.Line(name), protection, public))
}

func signPlugin(c *cli.Context, tools author.Tools) error {
	wasm, file, err := author.FindModule(c.Args().First())
	if err != nil {
		return err
	}
	plugin, err := tools.Vouch(c.Context, wasm)
	if err != nil {
		return err
	}
	key, err := signingKey(c)
	if err != nil {
		return err
	}
	if wasm, err = signing.Sign(wasm, key, plugin.Name, plugin.Version); err != nil {
		return err
	}
	if err := atomic.WriteFile(cmp.Or(c.String("output"), file), bytes.NewReader(wasm)); err != nil {
		return err
	}
	return say(c, "Signed %s %s with the key %s: %s", plugin.Name, plugin.Version, signing.KeyID(key.ID()), host.Digest(wasm))
}

func signingKey(c *cli.Context) (minisign.PrivateKey, error) {
	files := []string{c.String("key")}
	if !c.IsSet("key") {
		files, _ = filepath.Glob("*.key") // Only a malformed pattern is an error.
	}
	if len(files) != 1 {
		return minisign.PrivateKey{}, misuse(c, "this folder holds %d .key files: give --key, or make one with `elfhost plugin keygen`", len(files))
	}
	return signing.ReadSecretKey(files[0], func() (string, error) { return existingPassword(c) })
}

func verifyPlugin(c *cli.Context, tools author.Tools) error {
	wasm, _, err := fetchPlugin(c)
	if err != nil {
		return err
	}
	signature, err := verifyByFlagOrConfig(c, tools, wasm)
	if err != nil {
		return err
	}
	return say(c, "Verified %s %s, signed with the key %s: %s", signature.Name, signature.Version, signature.KeyID, host.Digest(wasm))
}

func verifyByFlagOrConfig(c *cli.Context, tools author.Tools, wasm []byte) (*signing.Signature, error) {
	if c.IsSet("key") {
		key, err := signing.ReadPublicKey(c.String("key"))
		if err != nil {
			return nil, err
		}
		return tools.VerifyWith(c.Context, wasm, key)
	}
	rules, err := loadRules(c, policy.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = rules.Close() }()
	return tools.Verify(c.Context, wasm, rules.Config.Trust.Keys)
}

func pushPlugin(c *cli.Context, tools author.Tools) error {
	at := slices.IndexFunc(c.Args().Slice(), registry.IsReference)
	if at < 0 {
		return misuse(c, "expected [FILE] oci://HOST/REPOSITORY:TAG")
	}
	wasm, _, err := author.FindModule(c.Args().Get(1 - at))
	if err != nil {
		return err
	}
	plugin, err := tools.Vouch(c.Context, wasm)
	if err != nil {
		return err
	}
	if _, err := signing.ReadSignature(wasm); errors.Is(err, signing.ErrUnsigned) {
		warn(c, "elfhost: the module is not signed; operators who require a signature will refuse it")
	} else if err != nil {
		return err
	}
	pinned, err := registryOf(c).Push(c.Context, c.Args().Get(at), wasm, plugin.Name, plugin.Version)
	if err != nil {
		return err
	}
	return say(c, "Pushed %s %s: %s", plugin.Name, plugin.Version, pinned)
}
