package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/text/textfile"
)

const maxSecretBytes = 64 << 10

// FleetKeys is the folder, in the state folder, of the files that a release's settings name.
const FleetKeys = "fleet-keys"

// maxFaults bounds the faults that are reported, since finding a line reads the file again.
// maxKeyBytes bounds a dotted key.
const maxFaults, maxKeyBytes = 20, 256

// checker collects what is wrong with a config. Keys are dotted, with a number for an
// item of an array of tables: "server.tokens.0.rights".
type checker struct {
	Options
	config *Config
	faults []error
}

func (c *checker) fail(key, format string, args ...any) {
	if len(c.faults) < maxFaults {
		c.faults = append(c.faults, c.config.Errorf(key, format, args...))
	}
}

// oneOf checks that a value, unless it is empty, is among the choices.
func oneOf[T ~string](c *checker, key string, value T, choices ...T) {
	if value != "" && !slices.Contains(choices, value) {
		c.fail(key, "%q is not one of %q", value, choices)
	}
}

// file makes a file name absolute.
func (c *checker) file(name *string) {
	*name = c.expandHome(*name)
	if *name != "" && !filepath.IsAbs(*name) {
		*name = c.Dir.Join(*name)
	}
}

func (c *checker) expandHome(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") || strings.HasPrefix(name, `~\`) {
		return filepath.Join(c.Home, name[1:])
	}
	return name
}

// keyFile is file for one that agents may not touch.
func (c *checker) keyFile(name *string) {
	// A release names the address that a secret goes to, so it may not pick any of a node's files.
	if c.source == FleetSource && *name != "" && (!filepath.IsLocal(*name) || strings.HasPrefix(*name, "~")) {
		c.faults = append(c.faults, fmt.Errorf("a release names a secret's file by its name in a node's %s folder, such as \"guardian.key\"", FleetKeys))
		return
	}
	if c.file(name); *name != "" {
		c.config.KeyFiles = append(c.config.KeyFiles, *name)
	}
}

// secret returns the secret that the settings KEY_file or KEY_env name, if either does.
func (c *checker) secret(key string, file *string, variable string) string {
	c.keyFile(file)
	switch {
	case *file != "" && variable != "":
		c.fail(key+"_env", "give this or %s_file, not both", key)
	case variable != "" && c.source == FleetSource:
		c.fail(key+"_env", "a release cannot read a node's variables; give %s_file", key)
	case !c.Secrets || len(c.faults) > 0 && c.source == FleetSource:
	case *file != "":
		text, err := textfile.Read(*file, maxSecretBytes)
		if err != nil {
			c.fail(key+"_file", "%v", err)
			return ""
		}
		return c.present(key+"_file", string(text), *file+" is empty")
	case variable != "":
		return c.present(key+"_env", os.Getenv(variable),
			"the variable "+variable+" is not set; a daemon started by a hook has no variables, so prefer "+key+"_file")
	}
	return ""
}

func (c *checker) present(key, secret, otherwise string) string {
	if secret = strings.TrimSpace(secret); secret == "" {
		c.fail(key, "%s", otherwise)
	}
	return secret
}
