package git

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
)

// config holds every value of each key, oldest first. Only a key's subsection keeps its case.
type config map[string][]string

func canonical(key string) string {
	first, final := strings.Index(key, ".")+1, strings.LastIndex(key, ".")+1
	return strings.ToLower(key[:first]) + key[first:final] + strings.ToLower(key[final:])
}

func (c config) add(key, value string) { c[canonical(key)] = append(c[canonical(key)], value) }

func (c config) get(key string) string { return last(c[key]) }

func (c config) isFalse(key string) bool {
	return len(c[key]) > 0 && slices.Contains([]string{"false", "no", "off", "0", ""}, strings.ToLower(c.get(key)))
}

func (c config) isTrue(key string) bool { return len(c[key]) > 0 && !c.isFalse(key) }

// subsections returns each x that has a key section.x.name, sorted.
func (c config) subsections(section, name string) (found []string) {
	for key := range c {
		if rest, ok := strings.CutPrefix(key, section+"."); ok && strings.HasSuffix(rest, "."+name) {
			found = append(found, strings.TrimSuffix(rest, "."+name))
		}
	}
	slices.Sort(found)
	return found
}

// Alias returns what the repository's or the user's config makes of "git name". Git ignores an alias
// that has the name of one of its own commands.
func (s *Session) Alias(dir, name string) (expansion string, ok bool, err error) {
	defer s.begin()()
	if handler(name) != nil {
		return "", false, nil
	}
	t := s.locate(s.resolve(dir), "", "")
	if t.gitDir == "" {
		if !errors.Is(t.err, errNoRepository) {
			err = t.err
		}
		t = &tree{repository: s.newRepository("", &s.reader)}
	}
	values := t.settings()[canonical("alias."+name)]
	return last(values), len(values) > 0, cmp.Or(err, s.err)
}

// settings returns a copy of the config, with what the call has set.
func (t *tree) settings() config {
	settings := maps.Clone(t.config())
	maps.Copy(settings, t.session.settings)
	maps.Copy(settings, t.local)
	return settings
}

// setConfig follows "git config KEY VALUE", which can redirect a later push or define an alias.
func setConfig(c *call) {
	words, target := c.words(), c.local
	if at(words, 0) == "set" {
		words = words[1:]
	}
	if c.has("--global", "--system") {
		target = c.session.settings
	}
	if len(words) < 2 || !strings.Contains(words[0], ".") || c.has("--get", "--get-all", "--get-regexp", "-f", "--file") {
		return
	}
	key := canonical(words[0])
	if target[key] = []string{words[1]}; c.has("--add", "--append") {
		target[key] = slices.Concat(c.config[key], target[key])
	}
}

// userFile returns the path of a file in the user's git folder.
func (s *Session) userFile(name string) string {
	return join(cmp.Or(s.ConfigHome, s.Home+"/.config"), "git/"+name)
}

// expand returns a path in a config file as seen from dir.
func (s *Session) expand(dir, name string) string {
	if within(name, "~") {
		name = s.Home + name[1:]
	}
	return join(dir, name)
}

func (t *tree) config() config {
	if t.onDisk == nil {
		t.onDisk = config{}
		files := []string{"/etc/gitconfig", t.session.userFile("config"), t.session.Home + "/.gitconfig"}
		if t.gitDir != "" {
			files = append(files, t.dir+"/config", t.gitDir+"/config.worktree")
		}
		for _, name := range files {
			if path.Base(name) != "config.worktree" || t.onDisk.isTrue("extensions.worktreeconfig") {
				t.include(name, 0)
			}
		}
	}
	return t.onDisk
}

func (t *tree) include(name string, depth int) {
	if depth > 10 { // git's own limit
		t.fail(name, errors.New("its includes loop"))
		return
	}
	if !parseConfig(t.read(name, maxSmall), func(key, value string) {
		if !t.spend(fileCost) {
			return
		}
		key = canonical(key)
		t.onDisk.add(key, value)
		condition, conditional := strings.CutPrefix(strings.TrimSuffix(key, ".path"), "includeif.")
		if t.err == nil && strings.HasSuffix(key, ".path") && (key == "include.path" || conditional && t.meets(condition, path.Dir(name))) {
			t.include(t.session.expand(path.Dir(name), value), depth+1)
		}
	}) {
		t.fail(name, errDamaged)
	}
}

// meets evaluates the condition of an includeIf in a file in dir.
func (t *tree) meets(condition, dir string) bool {
	kind, text, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(text, "/") {
		text += "**"
	}
	switch kind {
	case "gitdir", "gitdir/i":
		if strings.HasPrefix(text, "~/") || strings.HasPrefix(text, "./") {
			text = t.resolve(t.session.expand(dir, text))
		} else if !isAbs(text) {
			text = "**/" + text
		}
		return t.newGlob(text, true, kind == "gitdir/i")(t.gitDir)
	case "onbranch":
		return t.newGlob(text, true, false)(t.branch())
	case "hasconfig":
		met, matches := false, t.newGlob(strings.TrimPrefix(text, "remote.*.url:"), true, false)
		parseConfig(t.read(t.dir+"/config", maxSmall), func(key, value string) {
			met = met || strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url") && matches(value)
		})
		return met
	}
	return false
}

// parseConfig calls set for each setting, and reports whether the text is valid. The parser in
// go-git refuses files that git accepts, such as one with a Latin-1 name or a byte order mark.
func parseConfig(text string, set func(key, value string)) bool {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n") + "\n"
	for section := ""; ; {
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			return true
		}
		var ok bool
		end, value := strings.IndexAny(text, " \t\n=]#;"), "true"
		word, rest := text[:end], strings.TrimLeft(text[end:], " \t")
		switch {
		case text[0] == '#' || text[0] == ';':
			_, text, _ = strings.Cut(text, "\n")
			continue
		case text[0] == '[':
			value, text, ok = parseValue(rest, ']')
			if section = strings.ToLower(word[1:]) + "."; value != "" {
				section += value + "."
			}
		case word == "" || section == "":
			return false
		case rest[0] == '=':
			value, text, ok = parseValue(rest[1:], '\n')
			set(section+word, value)
		default:
			text, ok = rest, strings.Contains("\n#;", rest[:1])
			set(section+word, value)
		}
		if !ok || len(section) > maxPath {
			return false
		}
	}
}

// parseValue reads quoted and bare text up to the byte end.
func parseValue(text string, end byte) (value, rest string, ok bool) {
	var out []byte
	quoted, kept := false, 0 // kept leaves out trailing space
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == end && !quoted:
			return string(out[:kept]), text[i+1:], true
		case b == '\n':
			return "", "", false
		case !quoted && (b == '#' || b == ';'):
			i += strings.IndexByte(text[i:], '\n') - 1
		case !quoted && (b == ' ' || b == '\t'):
			if kept > 0 {
				out = append(out, ' ')
			}
		case b == '"':
			quoted, kept = !quoted, len(out)
		case b == '\\':
			i++
			if escape := strings.IndexByte("ntb", text[i]); escape >= 0 && end == '\n' {
				out = append(out, "\n\t\b"[escape])
			} else if text[i] != '\n' {
				out = append(out, text[i])
			}
			kept = len(out)
		default:
			out = append(out, b)
			kept = len(out)
		}
	}
	return string(out[:kept]), "", end == '\n' && !quoted
}
