package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/elfhost/elfhost/internal/text/textfile"
)

const (
	passwordVariable = "ELFHOST_KEY_PASSWORD"
	maxPasswordFile  = 4 << 10
)

func passwordFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "password-file", Usage: "take the key's password from the first line of `FILE`",
		DefaultText: "$" + passwordVariable + ", or ask",
	}
}

// givenPassword returns the password in the file or the variable, or "" if there is neither.
func givenPassword(c *cli.Context) (string, error) {
	if !c.IsSet("password-file") {
		return os.Getenv(passwordVariable), nil
	}
	text, err := textfile.Read(c.String("password-file"), maxPasswordFile)
	line, _, _ := strings.Cut(string(text), "\n")
	if line = strings.TrimSuffix(line, "\r"); line == "" && err == nil {
		err = fmt.Errorf("the first line of %s is empty", c.String("password-file"))
	}
	return line, err
}

// newPassword returns "" for a key that is to have none.
func newPassword(c *cli.Context) (string, error) {
	if c.Bool("no-password") {
		return "", nil
	}
	if password, err := givenPassword(c); password != "" || err != nil || !isTerminal(os.Stdin) {
		return password, err
	}
	password, err := askPassword(c, "Password (empty for none): ")
	if password == "" || err != nil {
		return "", err
	}
	if again, err := askPassword(c, "Again: "); again != password {
		return "", errors.Join(errors.New("the passwords differ"), err)
	}
	return password, nil
}

func existingPassword(c *cli.Context) (string, error) {
	if password, err := givenPassword(c); password != "" || err != nil {
		return password, err
	}
	if !isTerminal(os.Stdin) {
		return "", fmt.Errorf("the key is encrypted; give --password-file or set %s", passwordVariable)
	}
	return askPassword(c, "Password: ")
}

func askPassword(c *cli.Context, prompt string) (string, error) {
	_, _ = fmt.Fprint(c.App.ErrWriter, prompt)
	password, err := term.ReadPassword(int(os.Stdin.Fd()))
	_, _ = fmt.Fprintln(c.App.ErrWriter)
	return string(password), err
}
