package redact_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/text/redact"
)

func pem(label string) string {
	return "-----BEGIN " + label + "-----\n" + random(64) + "\n" + random(40) + "\n-----END " + label + "-----\n"
}

func TestKinds(t *testing.T) {
	for text, want := range map[string]string{
		pem("OPENSSH PRIVATE KEY"):                                                 "private-key",
		pem("CERTIFICATE") + pem("PGP PRIVATE KEY BLOCK"):                          "private-key",
		encode(t, map[string]any{"private_key": pem("PRIVATE KEY")}):               "private-key",
		"users:\n- user:\n    client-key-data: " + random(900) + "\n":              "private-key",
		"users:\n- user:\n    token: " + random(40) + "\n":                         "secret",
		"export GITHUB_TOKEN=ghp_" + random(36) + "\nexport DB_PASSWORD=hunter2\n": "github-token password",
		"export PGPASSWORD=swordfish\n":                                            "password",
		"export API_TOKEN=abcd1234efgh # staging\n":                                "secret",
		"region      = \"eu-west-1\"\ndb_password = \"correct horse battery\"\n":   "password",
		"//registry.example/:_authToken=npm_" + random(36) + "\n":                  "npm-token",
		"//registry.example/:_authToken=3f2b8c1e-9d4a-4e7b-a1c5-6f0e2d9b7a43\n":    "secret",
		"_auth=YW5uOmh1bnRlcjI=\n":                                                 "secret",
		`{"auths":{"r.example":{"auth":"YW5uOmh1bnRlcjIyMjIy"}}}`:                  "secret",
		`{"db": {"password": "Tr0ub4dor&3"}}`:                                      "password",
		"DB_PASSWORD=Kq7sample4\n":                                                 "password",
		"db:\n  password: swordfish\n":                                             "password",
		"DATABASE_URL=postgres://app:s3cr3t@db.example/app\n":                      "url-login",
		"url: https://hooks.slack.com/services/T01/B01/" + random(24):              "webhook-url",
		"aws_secret_access_key = " + random(40) + "\n":                             "secret",

		pem("CERTIFICATE") + pem("PUBLIC KEY") + "ssh-ed25519 " + random(68):                                                                "",
		"-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----":                                                                       "",
		"certificate-authority-data: " + random(900) + "\npublic_key: " + random(44):                                                        "",
		"PASSWORD=changeme\nTOKEN=${TOKEN}\nAPI_KEY=\"<your key>\"\nSECRET=xxx\nDB_PASS=":                                                   "",
		"password: \"{{ vault_password }}\"\ntoken: ${{ secrets.TOKEN }}\n":                                                                 "",
		"password = var.db_password\nexport TOKEN=$(pass show token)\n":                                                                     "",
		"postgres://user:password@localhost ghp_" + strings.Repeat("x", 36):                                                                 "",
		"AKIAIOSFODNN7" + "EXAMPLE Authorization: Bearer YOUR_TOKEN":                                                                        "",
		`token = "keyword.operator"; login(password=password2, token=self.token)`:                                                           "",
		`{"password": "Enter your password", "confirm_password": "Passwort bestätigen"}`:                                                    "",
		"--- PASS: TestVet/5 (0.07s)\nGET /etc/passwd HTTP/1.1\nADD_ENCRYPTION_KEY = 0xc0506617\ncert.PrivateKey = testRSA2048PrivateKey\n": "",
		"sourceMappingURL=data:application/json;base64,eyJ" + random(80):                                                                    "",
	} {
		// Editors on Windows add a byte order mark and carriage returns.
		for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSuffix(text, "\n")} {
			if got := strings.Join(redact.Kinds(saved), " "); got != want {
				t.Errorf("Kinds(%.150q) = %q, want %q", saved, got, want)
			}
		}
	}
}

// BenchmarkKindsOnSource counts the text files under REDACT_CORPUS, or in Go's own source, that are
// said to hold a secret. With -v it lists them.
func BenchmarkKindsOnSource(b *testing.B) {
	root := os.Getenv("REDACT_CORPUS")
	if root == "" {
		root = filepath.Join(runtime.GOROOT(), "src") //nolint:staticcheck // The benchmark runs where it was built.
	}
	var names, texts []string
	size := 0
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(name)
		if text := string(data); !strings.Contains(text, "\x00") {
			names, texts, size = append(names, name), append(texts, text), size+len(text)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(size))
	flagged := map[string][]string{}
	for b.Loop() {
		for i, text := range texts {
			if kinds := redact.Kinds(text); kinds != nil {
				flagged[names[i]] = kinds
			}
		}
	}
	if testing.Verbose() {
		for name, kinds := range flagged {
			b.Log(name, kinds)
		}
	}
	b.ReportMetric(float64(len(texts)), "files")
	b.ReportMetric(float64(len(flagged)), "flagged")
}
