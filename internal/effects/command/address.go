package command

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// address acts on the values that hold a host, or a path inside some other syntax.
func (x *execution) address(at report.Place, value program.Value) {
	switch value.Role {
	case program.URL:
		x.download(at, value.Text)
	case program.Host:
		if !x.report.URL(at, value.Text, sdk.Read) {
			x.report.Host(value.Text)
		}
	case program.Remote:
		if !x.remote(at, value.Text) && value.Text != "-" {
			x.report.Guess(at, value.Word, sdk.Read)
		}
	case program.Origin:
		if !x.report.URL(at, value.Text, sdk.Read) && strings.Contains(value.Text, "@") {
			x.remote(at, value.Text)
		}
	case program.Address:
		x.socket(at, value.Text)
	case program.Upload:
		x.upload(at, value)
	case program.Mount:
		x.mount(at, value.Text)
	case program.Rev:
		x.revision(at, value.Word)
	}
}

func (x *execution) download(at report.Place, address string) {
	op := sdk.Read
	if x.line.Has(program.Send) { // curl -T file file:///target
		op = sdk.Write
	}
	if !x.report.URL(at, address, op) {
		x.report.Host(address)
	}
	if x.line.Traits.Has(program.Saves) && !x.line.Traits.Has(program.Dry) && !x.line.Has(program.Write) {
		address, _, _ = strings.Cut(address, "?")
		if _, rest, _ := strings.Cut(strings.Replace(address, "://", "", 1), "/"); rest != "" {
			at = x.within(at, program.OutDir)
			x.report.Path(at, path.Base(rest), report.Use{Op: sdk.Write})
			x.saved(at, path.Base(rest))
		}
	}
}

// remote reports whether name is a URL or host:path, and records the host.
func (x *execution) remote(at report.Place, name string) bool {
	if x.report.URL(at, name, sdk.Read) {
		return true
	}
	host, _, ok := strings.Cut(name, ":")
	if !ok || host == "" || strings.Contains(host, "/") && !x.line.Traits.Has(program.Container) || disk.IsAbs(name) || name[0] == '.' {
		return false
	}
	if !x.line.Traits.Has(program.Container) {
		x.report.Host(host)
	}
	return true
}

// socket reads socat's TCP:host:port, FILE:path and EXEC:command.
func (x *execution) socket(at report.Place, address string) {
	address, _, _ = strings.Cut(address, ",")
	kind, rest, ok := strings.Cut(address, ":")
	switch kind = strings.ToLower(kind); {
	case !ok:
		x.report.Guess(at, text.Word{Text: address}, sdk.Read)
	case kind == "exec" || kind == "system":
		x.shell(rest, text.Stream{})
	case strings.HasPrefix(kind, "unix") || kind == "file" || kind == "open" || kind == "gopen" || kind == "create":
		if kind != "create" && !strings.HasPrefix(kind, "unix") {
			x.report.Path(at, x.report.Tilde(rest), report.Use{Op: sdk.Read})
		}
		x.report.Path(at, x.report.Tilde(rest), report.Use{Op: sdk.Write})
	case !strings.Contains(kind, "listen"):
		x.report.Host(rest)
	}
}

// shortAddress matches an address as HTTPie takes it, with no scheme and perhaps only a port.
var shortAddress = lazy.Regexp(`^(localhost$|[\w.-]*:\d+(/|$)|\w[\w.-]*/|\w[\w-]*\.[\w.-]+$)`)

// upload reads curl's @file, name=@file, name=<file and name@file.
func (x *execution) upload(at report.Place, value program.Value) {
	if value.Operand && x.report.URL(at, value.Text, sdk.Read) {
		return
	}
	if value.Operand && x.line.Traits.Has(program.Sends) && shortAddress().MatchString(value.Text) {
		if value.Text[0] == ':' {
			value.Text = "localhost" + value.Text
		}
		x.report.URL(at, "http://"+value.Text, sdk.Read)
	}
	isBody := !slices.Contains([]string{"-H", "--header", "--proxy-header", "-w", "--write-out"}, value.Flag) && x.line.Traits.Has(program.Downloads)
	if isBody {
		x.sendText(value.Text)
	}
	marker := strings.IndexAny(value.Text, "@<")
	if marker < 0 {
		return
	}
	name, form := value.Text[:marker], value.Flag == "-F" || value.Flag == "--form" || value.Flag == "--field"
	named := value.Operand || value.Flag == "--data-urlencode" || value.Flag == "--variable"
	if name == "" && value.Text[0] == '@' || (form || named) && strings.IndexByte(name, '=') == len(name)-1 || named && !strings.ContainsAny(name, "=:") {
		file, _, _ := strings.Cut(value.Text[marker+1:], ";")
		if file = strings.Trim(file, `"`); isBody {
			x.sendFile(at, text.Word{Text: x.report.Tilde(file)})
		} else if file != "-" {
			x.report.Path(at, x.report.Tilde(file), report.Use{Op: sdk.Read})
		}
	}
}

// mount reads -v source:target:options and --mount type=bind,source=....
// The container may read and change all of it. The project's own folders are not searched
// for secrets, since nothing can be left out of a mount.
func (x *execution) mount(at report.Place, spec string) {
	source, target := "", ""
	for option := range strings.SplitSeq(spec, ",") {
		if key, value, _ := strings.Cut(option, "="); key == "source" || key == "src" {
			source = value
		} else if key == "target" || key == "dst" || key == "destination" {
			target = value
		}
	}
	if colon := strings.IndexByte(spec[min(2, len(spec)):], ':'); source == "" && disk.HasDrive(spec) && colon >= 0 {
		source = spec[:colon+2]
	} else if before, _, ok := strings.Cut(spec, ":"); source == "" && ok {
		source = before
	}
	if rest, ok := strings.CutPrefix(spec, source+":"); ok {
		target, _, _ = strings.Cut(rest, ":")
	}
	if source = x.report.Tilde(source); !disk.IsAbs(source) && !strings.HasPrefix(source, ".") && text.Index(source) != 0 {
		return // a named volume
	}
	if disk.IsAbs(target) {
		x.mounts = append(x.mounts, disk.Alias{Name: disk.Clean(target), Target: disk.Clean(disk.Join(at.Dir, source))})
	}
	read := x.read(true)
	if disk.Within(disk.Clean(disk.Join(at.Dir, source)), x.report.Effects.Workspace) {
		read.Search = nil
	}
	x.report.Path(at, source, read)
	if !strings.Contains(spec, ":ro") && !strings.Contains(spec, ",ro") && !strings.Contains(spec, ",readonly") {
		x.report.Path(at, source, report.Use{Op: sdk.Write, Recursive: true, Filtered: true})
	}
}

// revision reads git's REV:path and :STAGE:path, or else a path among revisions.
func (x *execution) revision(at report.Place, word text.Word) {
	colon := strings.LastIndexByte(word.Text, ':')
	switch {
	case strings.HasPrefix(word.Text, ":!"), strings.HasPrefix(word.Text, ":^"), strings.HasPrefix(word.Text, ":(exclude"):
	case colon >= 0 && !disk.HasDrive(word.Text):
		x.report.Path(at, strings.TrimLeft(word.Text[colon+1:], "/"), report.Use{Op: sdk.Read})
	case x.report.PathLike(at, word):
		x.report.Access(at, word, report.Use{Op: sdk.Read})
	}
}
