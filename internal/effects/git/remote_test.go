package git

import (
	"slices"
	"strings"
	"testing"
)

func TestPushGoesWhereGitSendsIt(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.sh(`git add -A; git commit -qm one; git branch old; git tag v1
for r in origin fork; do git init -q --bare ../$r.git; git remote add $r ../$r.git; git push -q $r main old v1; done
git branch -qD old; git switch -qc topic --track origin/main; git commit -qm two --allow-empty; git config --global push.default current`)
	for _, line := range []string{
		"push", "-c=push.default=upstream push", "-c=push.default=upstream push origin topic", "-c=push.default=upstream push origin HEAD",
		"-c=branch.topic.pushRemote=fork push", "-c=remote.pushDefault=fork push", "push --repo=fork", "push ../fork.git main",
		"-c=remote.origin.push=HEAD:refs/heads/review push", "-c=remote.origin.push=refs/heads/*:refs/heads/dev/* push origin topic",
		"push --all", "push --tags", "push --all --prune", "push origin topic:main main:other", "push origin :old", "push -d origin old v1", "push origin tag v1",
		"push origin v1", "push origin HEAD~1:refs/heads/x", "-c=remote.origin.pushurl=../fork.git push",
		"-c=url.../fork.insteadOf=../origin push", "-c=url.../fork.pushInsteadOf=../origin push", "push --mirror fork",
	} {
		step := parse(s.top, line)[0]
		cmd := s.command("git", append(step.args, "--dry-run", "--porcelain")...)
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		var got, want []string
		for text := range strings.Lines(string(out)) {
			if fields := strings.Split(text, "\t"); len(fields) == 3 {
				_, to, _ := strings.Cut(fields[1], ":")
				want = append(want, strings.Trim(fields[0], "*= +")+strings.TrimPrefix(to, heads))
			} else if url, ok := strings.CutPrefix(text, "To "); ok {
				want = append(want, strings.TrimSpace(url))
			}
		}
		remote := s.session().Run(step.Command).Remote
		for _, update := range remote.Updates {
			got = append(got, map[bool]string{true: "-"}[update.Delete]+update.Branch)
		}
		got = append(got, remote.URLs...)
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) || remote.Unknown != "" {
			t.Errorf("%s: got %q (%s), want %q", line, got, remote.Unknown, want)
		}
	}
}

func TestRemotes(t *testing.T) {
	const origin = "https://example.org/acme/app.git"
	for line, want := range map[string]string{
		"pull": origin, "fetch --all": origin, "push -n": origin, "push -f": origin + " +main", "push origin +a": origin + " +a",
		"push --force-with-lease":                      origin + " main",
		"switch -c=topic && push -u origin HEAD":       origin + " topic",
		"checkout src/app.js && push":                  origin + " main",
		"-c=remote.origin.push=+HEAD:live push":        origin + " +live",
		"remote add x me@host.test:a && push x":        "host.test:a main",
		"remote set-url origin ssh://b.test/a && pull": "ssh://b.test/a",
		"fetch https://me:to@ken@c.test/a@b":           "https://c.test/a@b",
		"clone https://d.test/lib.git && @lib pull":    "https://d.test/lib.git",
		"push origin $BRANCH":                          origin + " $BRANCH unknown",
		"checkout $BRANCH && push":                     origin + " unknown",
		"fetch absent":                                 "unknown",
		"@/tmp push origin main":                       "main unknown",
	} {
		remote := run(imagined("clean"), project, line).Remote
		got := remote.URLs
		for _, update := range remote.Updates {
			got = append(got, map[bool]string{true: "+"}[update.Force]+update.Branch)
		}
		if remote.Unknown != "" {
			got = append(got, "unknown")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
