package redact_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/redact"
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
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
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
	syntax := func(s string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(" \t\r\n;&|<>(){}$`'\"\\*?,", r) {
				return r
			}
			return -1
		}, s)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if masked := redact.Text(text); syntax(masked) != syntax(text) {
			t.Errorf("%q lost shell syntax: %q", text, masked)
		}
		document := encode(t, []any{text, 12345678, map[string]any{text: 12345678}, map[string]any{text: text}})
		if masked := redact.Text(document); !json.Valid([]byte(masked)) {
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
			redact.Text(text)
		}
		return float64(time.Since(start))
	}
	for b.Loop() {
		worst := 0.0
		for _, unit := range []string{"ya29.a-b-c.", "glpat-a-bbbb-ccccc.", "token:", "a://b:", `\`, "Bearer ", "-----BEGIN PRIVATE KEY a/", "a/"} {
			worst = max(worst, timed(strings.Repeat(unit, 50_000))/timed(strings.Repeat(unit, 5000)))
		}
		b.ReportMetric(worst, "10x/1x")
	}
}
