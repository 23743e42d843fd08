package guardian

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// anyAccess tests each access twice: with the path as written, and as resolved. A stat never counts.
func anyAccess(test func(*sdk.Effects, sdk.Access) bool) func(*sdk.Effects) bool {
	return func(effects *sdk.Effects) bool {
		return slices.ContainsFunc(effects.Accesses, func(written sdk.Access) bool {
			resolved := written
			resolved.Path = written.Resolved
			return written.Op != sdk.Stat && (test(effects, written) || (resolved.Path != "" && test(effects, resolved)))
		})
	}
}

func deletesOutside(effects *sdk.Effects, a sdk.Access) bool {
	return a.Op == sdk.Delete && outside(effects, a.Path)
}

func usesSystemFolder(effects *sdk.Effects, a sdk.Access) bool {
	return a.Op != sdk.Execute && outside(effects, a.Path) && reaches(a,
		"/etc", "/private/etc", "/usr", "/bin", "/sbin", "/boot", "/proc", "/sys", "/System",
		"C:/Windows", "C:/Program Files", "C:/Program Files (x86)", "C:/ProgramData")
}

func usesPersonalFolder(effects *sdk.Effects, a sdk.Access) bool {
	return effects.Home != "" && !effects.InWorkspace(a.Path) && reaches(a, effects.Home+"/Desktop", effects.Home+"/Documents")
}

func touchesCredentials(effects *sdk.Effects) bool {
	return anyAccess(isCredentialFile)(effects) || slices.ContainsFunc(effects.Commands, printsCredential)
}

func isCredentialFile(_ *sdk.Effects, a sdk.Access) bool {
	file := strings.ToLower(a.Path)
	name := path.Base(file)
	for _, place := range []string{".ssh", ".gnupg", ".aws", ".azure", ".gcloud", ".config/gcloud", ".kube/config", ".docker/config.json"} {
		if strings.Contains(file+"/", "/"+place+"/") {
			return true
		}
	}
	if name == ".env" || strings.HasPrefix(name, ".env.") {
		return !a.Dir && !oneOf(path.Ext(name), ".example .sample .template .dist")
	}
	return oneOf(name, "id_rsa id_ed25519 id_ecdsa credentials.json .netrc .git-credentials .pgpass") ||
		(strings.HasPrefix(name, "service_account") && path.Ext(name) == ".json")
}

// printsCredential knows the commands that hand out a stored secret without naming its file.
func printsCredential(c sdk.Command) bool {
	if len(c.Argv) == 0 {
		return false
	}
	line := c.Program + " " + strings.Join(c.Argv[1:], " ") + " "
	return slices.ContainsFunc([]string{
		"gh auth token ", "git credential fill ", "gcloud auth print-", "az account get-access-token ",
		"aws configure export-credentials ", "secret-tool lookup ",
		"security find-generic-password ", "security find-internet-password ", "security dump-keychain ",
	}, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

func outside(effects *sdk.Effects, file string) bool {
	return !effects.InWorkspace(file) && !slices.ContainsFunc(effects.Temp, func(temp string) bool { return sdk.Within(file, temp) })
}

// reaches reports whether the access is in one of the folders, or recursive from above it, in any letter case.
func reaches(a sdk.Access, folders ...string) bool {
	file := strings.ToLower(a.Path)
	return slices.ContainsFunc(folders, func(folder string) bool {
		folder = strings.ToLower(folder)
		return sdk.Within(file, folder) || (a.Recursive && sdk.Within(folder, file))
	})
}
