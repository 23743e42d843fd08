package report

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// maxProgram bounds a file of Python or JavaScript, and maxScript any other.
	maxProgram = 8 << 20
	maxScript  = 1 << 20
	// maxScriptEffects leaves room for the rest of the call.
	maxScriptEffects = MaxEffects * 3 / 4
)

// scripts is the work done in scripts on the disk. They have limits of their own, as large as the
// call's, so that a script that is too long is an unknown and the rest of the call is still judged.
type scripts struct {
	active       bool
	steps, bytes int
	// copies leads from a file that the call has made to the one that it is a copy of.
	copies map[string]string
	// code holds the files that have been read.
	code map[string]string
}

// Position spells a place in a file as the effects show it.
func Position(file string, line int) string { return file + ":" + strconv.Itoa(max(line, 1)) }

// InScript follows code that stands at a [Position], or in the call itself if from is "".
func (r *Report) InScript(from string, follow func()) {
	outer := r.From
	defer func() { r.From = outer }()
	if r.From = from; from == "" || r.scripts.active || r.Err() != nil {
		follow()
		return
	}
	steps, bytes := r.steps, r.bytes
	r.scripts.active, r.steps, r.bytes = true, r.scripts.steps, r.scripts.bytes
	follow()
	err := r.Err()
	r.scripts.active, r.scripts.steps, r.scripts.bytes = false, r.steps, r.bytes
	r.steps, r.bytes, r.err = steps, bytes, nil
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), ";") // the advice that follows is for a call
		r.Unread(from, strings.NewReplacer("the command", "it", "the call", "it").Replace(reason))
	}
}

// Unread records that a script, at a file or a [Position], could not be followed to its end.
func (r *Report) Unread(where, reason string) {
	r.Unknown(sdk.Unknown{Kind: sdk.UnknownScript, Text: where + " (" + reason + ")"})
}

// installed holds system software, version managers and the shell's start-up files. What is there
// counts as a program, like those that are found on PATH.
var installed = strings.Fields(`/bin /sbin /lib /usr /etc /opt/homebrew /opt/conda /home/linuxbrew /nix /snap /System /Library /Applications C:/Windows
	~/.nvm ~/.volta ~/.pyenv ~/.rbenv ~/.rvm ~/.asdf ~/.sdkman ~/.gvm ~/.oh-my-zsh ~/miniconda3 ~/miniforge3 ~/anaconda3 ~/google-cloud-sdk
	~/.bashrc ~/.bash_profile ~/.profile ~/.zshrc ~/.zprofile`)

// copiers put out the text of the files that they read.
var copiers = []string{"cat", "tee", "sed", "envsubst"}

// Scripts returns the files on the disk that hold the code of the script name: the file itself,
// unless the call has replaced it, and those that the call has copied there.
func (r *Report) Scripts(at Place, name string) (files []string) {
	content, written := r.Content(at, name)
	if written && text.Known(content.Text) {
		return nil
	}
	for _, dir := range append([]string{at.Dir}, at.Stayed...) {
		if file := disk.Join(dir, name); r.isScript(file) {
			files = append(files, disk.Clean(file))
			break
		}
	}
	if source := r.scripts.copies[disk.Clean(disk.Join(at.Dir, name))]; source != "" && r.isScript(source) {
		files = append(files, source)
	}
	return union(files, r.Copied(content))
}

// Copies notes that the call copies or moves a file that is on the disk.
func (r *Report) Copies(from, to string) {
	if r.scripts.copies == nil {
		r.scripts.copies = map[string]string{}
	}
	r.scripts.copies[disk.Clean(to)] = disk.Clean(from)
}

// Copied returns the scripts on the disk whose text is in a stream.
func (r *Report) Copied(stream text.Stream) []string {
	programs, files := r.Upstream(stream.Text)
	if len(union(slices.Clone(copiers), programs)) > len(copiers) {
		return nil
	}
	return slices.DeleteFunc(files, func(file string) bool { return !r.isScript(file) })
}

func (r *Report) isScript(file string) bool {
	if !text.Known(file) || len(file) > MaxPath {
		return false
	}
	resolved, kind, _ := r.Disk.Resolve(file, true)
	isInstalled := slices.ContainsFunc(installed, func(dir string) bool { return disk.Within(resolved, r.Tilde(dir)) })
	return kind == disk.File && resolved != "/dev/null" && (!isInstalled || r.Effects.InWorkspace(resolved))
}

// assignment matches NAME=value in a shell script, a makefile or a file of variables.
var assignment = lazy.Regexp(`(?m)^([ \t]*(?:export[ \t]+)?(\w+)[ \t]*[:?]?=[ \t]*)("(?:[^"\\]|\\.)*"|'[^']*'|[^\s;"']+)`)

// ReadScript returns the code in a file. One on a disk that cannot be looked at counts as missing.
// program says that it is Python or JavaScript, which is only scanned, and so may be larger.
func (r *Report) ReadScript(file string, program bool) (string, error) {
	if code, read := r.scripts.code[file]; read && !r.IsRemote() && !r.Disk.Linked() {
		return code, nil
	}
	code, err := r.ReadText(file, map[bool]int{false: maxScript, true: maxProgram}[program])
	var failure *fs.PathError
	switch {
	case errors.Is(err, disk.ErrHidden), r.Disk.Kind(file) == disk.Missing:
		return "", fs.ErrNotExist
	case errors.As(err, &failure):
		return "", failure.Err
	case err != nil:
		return "", err
	}
	code = r.Holes.Replace(code, func(text.Hole) string { return string(utf8.RuneError) })
	if !program {
		code = r.withoutSecrets(file, code)
	}
	if r.scripts.code == nil {
		r.scripts.code = map[string]string{}
	}
	r.scripts.code[file] = code
	return code, nil
}

// withoutSecrets makes the secret values that a file's code assigns unknown, so that they stay out of the effects.
// In a file that rules watch, such as .env, that is every value.
func (r *Report) withoutSecrets(file, code string) string {
	resolved, _, _ := r.Disk.Resolve(file, true)
	watched := r.Watch.Covers(file) || r.Watch.Covers(resolved)
	return assignment().ReplaceAllStringFunc(code, func(whole string) string {
		parts := assignment().FindStringSubmatch(whole)
		runs := parts[3][0] != '\'' && (strings.Contains(parts[3], "$(") || strings.ContainsAny(parts[3], "`"))
		if runs || !watched && (len(parts[3]) < 6 || strings.ContainsAny(parts[3], "$(") || SecretIn(whole) == "") {
			return whole
		}
		return parts[1] + r.Holes.New(text.Hole{Source: "$" + parts[2]}) + strings.Repeat("\n", strings.Count(whole, "\n"))
	})
}

// Remains reports whether a path is on the disk, and the call has so far deleted nothing that may hold it.
func (r *Report) Remains(name string) bool {
	resolved, kind, _ := r.Disk.Resolve(name, true)
	return kind != disk.Missing && r.Spend(0, len(r.Effects.Accesses)) && !slices.ContainsFunc(r.Effects.Accesses, func(a sdk.Access) bool {
		return a.Op == sdk.Delete && (disk.Within(resolved, a.Resolved) || disk.Within(disk.Clean(name), a.Path))
	})
}
