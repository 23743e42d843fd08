package audit

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// expectOpens checks that a stored log holds exactly these lines, read in place and by a writer, and goes on.
func expectOpens(t *testing.T, stored fs.FS, want []byte) *Log {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, stored))
	copied, err := collect(openCopy(t, dir).List(t.Context(), Query{}))
	must(t, err)
	l, _ := openLog(t, dir, nil)
	for _, records := range [][]Record{copied, list(t, l, Query{Limit: len(copied)})} {
		var got []byte
		for _, r := range records {
			got = append(append(got, r.Raw...), '\n')
		}
		if !bytes.Equal(got, want) {
			t.Errorf("got\n%s", got)
		}
	}
	recordCalls(t, l, 1)
	if report := verify(t, l); report.Log != copied[0].Log || report.Records-report.Gaps != uint64(len(copied))+1 {
		t.Errorf("%+v", report)
	}
	return l
}

func TestVersion1StillOpens(t *testing.T) {
	want, err := os.ReadFile("testdata/v1.jsonl")
	must(t, err)
	l := expectOpens(t, os.DirFS("testdata/v1"), want)
	if r := list(t, l, Query{})[1]; r.Type != FirewallBlock || r.Decision.Findings[0].Rule != "secret.dotenv" || r.Effects.Accesses[0].Path != "/home/dev/project/.env" {
		t.Errorf("decoded as %+v", r)
	}
	if report := verify(t, l); report.Gaps != 0 {
		t.Errorf("%+v", report)
	}
}

// Each archive holds folders as a kill left them, and in records.jsonl what each of those must give.
func TestTheFoldersOfKilledRunsStillOpen(t *testing.T) {
	for name, dropped := range map[string]uint64{
		"v1-killed.zip/killed":                  0,
		"v1-killed.zip/killed-while-recovering": 0,
		"v1-checkpoint.zip/killed-on-full-disk": 3,
	} {
		t.Run(name, func(t *testing.T) {
			file, folder, _ := strings.Cut(name, "/")
			archive, err := zip.OpenReader("testdata/" + file)
			must(t, err)
			defer func() { must(t, archive.Close()) }()
			want, err := fs.ReadFile(archive, "records.jsonl")
			must(t, err)
			stored, err := fs.Sub(archive, folder)
			must(t, err)
			if l := expectOpens(t, stored, want); l.Stats().Dropped != dropped || verify(t, l).Gaps != 1 {
				t.Errorf("%+v", l.Stats())
			}
		})
	}
}
