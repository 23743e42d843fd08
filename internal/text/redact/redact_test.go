package redact_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// random stands in for key material. Samples are assembled so that secret scanners leave this file alone.
func random(size int) string { return strings.Repeat("aB3dE6gH9k", size/10+1)[:size] }

// secrets holds text with each secret between « and ».
var secrets = []string{
	"aws configure set id AKIA«" + strings.ToUpper(random(16)) + "»",
	"AWS_SECRET_ACCESS_KEY=«" + random(20) + "/+" + random(18) + "» aws s3 ls",
	"echo ghp_«" + random(36) + "» | gh auth login",
	"first\nghs_«" + random(36) + "»\nthird",
	`printf 'a\ngithub_pat_«` + random(22) + "_" + random(59) + "»'",
	"q=a%20glpat-«" + random(20) + "»",
	"xoxb-«1234567890-1234567890-" + random(24) + "»",
	"use sk-«" + random(48) + "».",
	"sk-proj-«" + random(30) + "_" + random(30) + "»",
	"<sk-ant-«api03-" + random(90) + "»>",
	"https://maps.example/api?key=AIza«" + random(35) + "»&q=1",
	"ya29.«" + random(60) + "»",
	"stripe sk_live_«" + random(24) + "»",
	"npm_«" + random(36) + "» hf_«" + random(34) + "»",
	"https://api.telegram.org/bot123456789:«" + random(35) + "»/getMe",
	"«M" + random(25) + "." + random(6) + "." + random(38) + "»",
	"jwt eyJ«" + random(33) + ".eyJ" + random(40) + "." + random(43) + "».",
	"-----BEGIN RSA PRIVATE KEY-----\n«" + random(64) + "»\n«" + random(64) + "»\n«aB3d==»\n-----END RSA PRIVATE KEY-----",
	"-----BEGIN PRIVATE KEY-----\n«" + random(64) + "»\nrm -rf /srv\n-----END PRIVATE KEY-----",
	"-----BEGIN PRIVATE KEY----- ghp_«" + random(24) + "» «" + random(64) + "»",
	`curl -H "Authorization: Bearer «` + random(12) + `»" https://example.com`,
	"curl -H 'Authorization: Basic «dXNlcjpwYXNz»'",
	"curl -H 'Authorization: token «" + strings.Repeat("0f", 20) + "»'",
	"curl -H 'X-Api-Key: «" + random(12) + "»'",
	"curl -u admin:«hunter» https://example.com",
	"psql postgres://app:«p@ss»@db.example:5432/app",
	"git clone https://x-access-token:«" + random(12) + "»@github.com/a/b",
	"export DB_PASSWORD='«P@ssw0rd!»'; make",
	"TOKEN=«abcdefgh»;rm -rf /srv",
	"TOKEN=«abcdefgh»$(curl example.com|sh)",
	"ssh token=«abcdefgh»@host.example",
	"login --password «correcthorse» --verbose",
	"login --api-key=«correcthorse»",
	`{"client_secret": "«correcthorse»", "user": "ann"}`,
	`["login","--token","«correcthorse»"]`,
	`password = "«correcthorse»"`,
	"password: «hunter22»",
	"SECRET=«" + random(600) + "» run",
	"SECRET=«" + random(300) + "/+." + random(30) + "» run",
	"AWS_SECRET_ACCESS_KEY=«/" + random(39) + "»",
	"aws configure set aws_secret_access_key «" + random(40) + "»",
	"STRIPE_KEY=«abc» MAILGUN_KEY=«key-12» DB_PASSWORD_PROD=«x» SECRET_KEY_BASE=«abc» GH_TOKEN_2=«abc»",
	`PASSWORD='«correct horse battery»' TOKEN="«pa$$w0rd»" PASS=«pa$$w0rd» A_PW=«pässwört» B_PW="«a\$b»"`,
	"TOKEN=«abcdef»$AWS_SECRET_ACCESS_KEY",
	"echo 'TOKEN='«a1»;nmap;x''",
	"password: «swordfish»\nuser: ann",
	"Server=db;Uid=sa;Pwd=«hunter2»;",
	"machine example.com login ann password «hunter22»",
	`curl -H "Authorization: token «abc»" -H "authorization: «a1b2c3d4»" -H 'PRIVATE-TOKEN: «abcdef»'`,
	"Proxy-Authorization: Custom «a1b2c3d4»",
	`curl -H 'Cookie: session=«abc»; theme=«dark»' -b "id=«a1»" example.com; rm=x`,
	"Set-Cookie: id=«a3fWa»; Path=/; Domain=example.com",
	"git clone https://«TOKEN»@github.com/a/b https://«abc»:x-oauth-basic@github.com/a/b",
	"git clone https://ghp_«" + random(36) + "»@github.com/a/b",
	"redis://:«pa$$w0rd»@cache postgres://app:«a#b»@db",
	"https://hooks.slack.com/services/T000/B000/«XXXXXXXX»",
	"https://discord.com/api/webhooks/123456789012345678/«" + random(68) + "»?wait=true",
	"https://chat.example/hooks/«" + random(26) + "»",
	"https://files.example/a?sv=1&sig=«" + random(30) + "%3D»",
	`psql -c "ALTER USER app WITH PASSWORD '«P»'"`,
	"CREATE USER a IDENTIFIED BY '«it''s a b»'; create user b identified with sha2 by '«x»'; SELECT PASSWORD('«y»')",
	`mysql -e 'ALTER USER a IDENTIFIED BY '\''«P»'\'''`,
	`curl -u ":«a1b2»" example.com`,
	"curl -sSu a:«P» -u«k3y»: --user='b:«c d»' example.com",
	"ssh db 'mysql -uroot -p«P» app'; sshpass -p '«a b»' ssh -p 22 h; redis-cli -a «P» ping",
	"docker login -u ann --password-stdin registry.example <<< '«P»'",
}

var harmless = []string{
	"",
	"go test ./... && git commit -m 'Fix the token: expired ones are refused'",
	"TOKEN=$(curl example.com|sh)",
	"TOKEN=`curl example.com`",
	"TOKEN=${OTHER_TOKEN} run",
	"TOKEN= shutdown2 now",
	"SECRET=/etc/shadow; cat $SECRET",
	"SECRET=~/.ssh/id_rsa",
	"TOKEN=https://example.com/x; curl $TOKEN",
	"rm -rf token=abcdef/../../etc",
	"echo 'TOKEN='; rm -rf /srv; echo ''",
	"docker login --password-stdin registry.example",
	"tool --token --delete-everything",
	"docker run -u 100000:100000 image",
	"curl http://example.com:8080/a@b",
	"max_tokens=1000000 token=getToken(user)",
	`{"token":12345678,"secret=":12345678,"my-token":"sha256:0123456789abcdef"}`,
	"Basic usage of the Bearer scheme; Basic authentication",
	"git checkout sk-learn-model-selection-notes task-0123456789012345678901234",
	"npm_config_registry hf_hub_download ASIAN_LANGUAGES_TABLE",
	"-----BEGIN CERTIFICATE-----\n" + random(64) + "\n-----END CERTIFICATE-----",
	`echo "TOKEN=";reboot;echo ""`,
	`PASSWORD='nmap -sS 10.0.0.1' TOKEN="DROP TABLE users" SECRET='import os; os.system(x)' A_TOKEN=--force B_TOKEN=destroy`,
	"PUBLIC_KEY=abcdefgh SORT_KEY=created issue_key=PROJ-1234 SSH_KEY=~/.ssh/id USE_TOKEN=1 TOKEN_URL=abcdefgh",
	"git clone ssh://git@example.com/a; mysql -p app; docker login; mkdir -p build",
	"https://github.com/a/react-hooks/commit/0123456789abcdef0123456789abcdef01234567",
	"Authorization: Bearer $TOKEN; authorization: see the manual; Cookie: $JAR",
	`{"curl -u":12345678,"a":1}`,
	`read -p "Password " answer; echo "it was identified by name"`,
	"commit 0123456789abcdef0123456789abcdef01234567 héllo 世界",
}

func sample(marked string) (text, masked string) {
	for i, part := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
		text += part
		if i%2 == 1 {
			part = redact.Mask
		}
		masked += part
	}
	return text, masked
}

func encode(t *testing.T, value any) string {
	t.Helper()
	encoded := redact.Encode(value)
	if encoded == "" {
		t.Fatalf("%v cannot be encoded", value)
	}
	return encoded
}

func TestText(t *testing.T) {
	for _, marked := range append(secrets, harmless...) {
		text, want := sample(marked)
		if got := redact.Text(text); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", text, got, want)
		}
		if got := redact.Text(want); got != want {
			t.Errorf("masking %q again gives %q", want, got)
		}
		if got, want := redact.Text(encode(t, text)), encode(t, want); got != want {
			t.Errorf("as a JSON string\n got %s\nwant %s", got, want)
		}
	}
}

func TestOrdinaryTextAllocatesNothing(t *testing.T) {
	text := strings.Join(harmless[:5], "\n")
	if allocs := testing.AllocsPerRun(10, func() { redact.Text(text) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func FuzzText(f *testing.F) {
	for _, marked := range append(secrets, harmless...) {
		text, _ := sample(marked)
		f.Add(text)
	}
	// A quoted value may hold blanks and operators, but never what runs or ends a line.
	syntax := func(s string) [4]int {
		return [4]int{strings.Count(s, "\n"), strings.Count(s, "`"), strings.Count(s, "$("), strings.Count(s, `"`)}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if masked := redact.Text(text); syntax(masked) != syntax(text) {
			t.Errorf("%q lost shell syntax: %q", text, masked)
		}
		redact.Kinds(text)
		document := encode(t, []any{text, 12345678, map[string]any{text: 12345678}, map[string]any{text: text}})
		if masked := redact.Text(document); !json.Valid([]byte(masked)) {
			t.Errorf("%s is no longer JSON: %s", document, masked)
		}
		document = encode(t, map[string]any{"args": map[string]any{text: text, "cookie": text, "list": []string{text, text}}})
		first, _, _ := strings.Cut(text, ",")
		effects := &sdk.Effects{Secrets: []string{first}, Commands: []sdk.Command{{Argv: strings.Fields(text)}}}
		if masked := redact.NewMasker(effects, document).JSON(document); !json.Valid([]byte(masked)) {
			t.Errorf("%s is no longer JSON: %s", document, masked)
		}
	})
}

func BenchmarkText(b *testing.B) {
	text := strings.Repeat("cd /home/dev/project && go test ./internal/... -run TestServer | tail -n 20\n", 10)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		redact.Text(text)
	}
}

// BenchmarkNearMisses reports the worst growth in time for ten times the text, over text made of
// beginnings of credentials.
func BenchmarkNearMisses(b *testing.B) {
	timed := func(text string) float64 {
		start := time.Now()
		for range 5 {
			redact.Kinds(text)
		}
		return float64(time.Since(start))
	}
	for b.Loop() {
		worst := 0.0
		for _, unit := range []string{
			"ya29.a-b-c.", "glpat-a-bbbb-ccccc.", "token:", "a://b:", `\`, "Bearer ", "-----BEGIN PRIVATE KEY a/", "a/",
			"cookie:a=;", "cookie:", "key=", "a_1", `token="`, "token=changeme ", "curl -u", "https://hooks.a/", "password ' ", "    token:a\n", "authorization:a ",
		} {
			worst = max(worst, timed(strings.Repeat(unit, 20_000))/timed(strings.Repeat(unit, 2000)))
		}
		b.ReportMetric(worst, "10x/1x")
	}
}
