package search_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/elfhost/elfhost/internal/effects/search"
)

const env = "# Café settings ─────\nAPI_KEY=sk-12345\nDB_URL=postgres://app@db/main\n"

func TestPrints(t *testing.T) {
	for _, test := range []struct {
		query   Query
		content string
		yes, no []string
	}{
		{Query{Syntax: Basic}, env,
			[]string{"", "KEY", "^API", "main$", `nope\|KEY`, `[0-9]\{5\}`, `\(sk\)-1\+`, `\<sk\>`, "nope\nKEY", "Caf. s", "Caf.. s", `\d\d\d`, `\(p\)\1`},
			[]string{"useSession", "key", "nope|KEY", "^KEY", `[0-9]\{6\}`, "use(", "*.js", "a^", "$HOME", `\bEY\b`, "用户", "1+", `\(zz\)\1`, `[\d]9`}},
		{Query{Syntax: Extended}, env,
			[]string{"nope|KEY", "[[:digit:]]{5}", "^[A-Z_]+=", "(nope)?", "*KEY", "Cafx{,2}é"},
			[]string{"TODO|FIXME", `nope\|KEY`, "[0-9]{6}", "import {", "*.js", "f()x", "done)", ".{2000,}"}},
		{Query{Syntax: Fixed}, env, []string{"://", "é", "x\nKEY"}, []string{".*", "^API", "[", `\`}},
		{Query{Syntax: Perl}, env,
			[]string{`(?<=KEY=).*`, `KEY=\K.*`, `(?i)api_key`, `\d++`, `\Q://\E`, `\x41PI`, `[^\x00-\x7F]`, `API(?!x)`},
			[]string{`(?<=version=).*`, `\w+(?=\()`, `(?i:api)_key`, `\Q.*\E`, `version\K.*`, `zz(?!x)`, `(?<n>zz)\1`}},
		{Query{Syntax: Rust}, env,
			[]string{`\p{Lu}{3}_`, `(?P<k>\w+)=`, `[\w-]+5$`, `\<sk`},
			[]string{`fn\s+\w+\(`, `=\p{Han}`, `interface\{\}`, `(?i)usesession`, `[^\s\S]=`}},
		{Query{Syntax: DotNet, IgnoreCase: true}, "a\rkey=1\r\n", []string{`^KEY=\d$`, `\u004b`}, []string{`(?-i)KEY`, `\<key`}},
		{Query{IgnoreCase: true}, env, []string{"api_key", "CAFÉ"}, []string{"ski", "[^a-z]PI"}},
		{Query{Syntax: Rust, SmartCase: true}, env, []string{"api_key", `api\Skey`}, []string{"Api_key"}},
		{Query{WholeWord: true}, env, []string{"sk", "API_KEY"}, []string{"KEY", "123"}},
		{Query{WholeLine: true}, env, []string{"API.*"}, []string{"API_KEY", ""}},
		{Query{Invert: true}, "A=1\nB=2\n", []string{"A", "^#", `\(.\)\1`}, []string{"=", "", "^[AB]"}},
		{Query{Syntax: Rust}, "a\nb\n", nil, []string{`a\sb`, `a.b`, `^$`}},
		{Query{Syntax: Rust, Multiline: true}, "a\nb\n", []string{`a\nb`, `a.b`, `^b$`}, []string{`b\na`}},
		{Query{NullData: true}, "a\nb\x00c", []string{"a.b", "^c"}, []string{"b.c"}},
		{Query{OnlyMatching: true}, "abc\n", []string{"b*", `\|c`}, []string{"x*", "^", ""}},
		{Query{Syntax: Rust}, "\ufeffKEY=1\r\n", []string{"^KEY=1$", `1\r`}, []string{"^EY"}},
		{Query{Syntax: Rust}, "\xff\xfeK\x00E\x00Y\x00\n\x00", []string{"^KEY$"}, []string{"nope"}},
		{Query{Invert: true}, "", nil, []string{"x"}},
	} {
		for want, patterns := range map[bool][]string{true: test.yes, false: test.no} {
			for _, pattern := range patterns {
				test.query.Patterns = []string{pattern}
				if m := Compile(test.query); m.Prints(test.content) != want || m.Err() != nil {
					t.Errorf("%+v on %q: want %v (error: %v)", test.query, test.content, want, m.Err())
				}
			}
		}
	}
}

func TestWhatCannotBeTranslatedMatches(t *testing.T) {
	for syntax, patterns := range map[Syntax][]string{
		Basic:    {`zz\(`, `zz[`, `zz\`, `zz[[=a=]]`, "zz\xff", strings.Repeat("z", 40_000)},
		Extended: {`((z{400}){400}){400}`, strings.Repeat("(", 5000), "z" + strings.Repeat("+", 5000), strings.Repeat("z{500}", 500)},
		Fixed:    {"zz\U000D0004"},
		Perl:     {`(?x) z z`, `zz(?R)`, `(*ANY)zz`, `zz\X`, `zz{,2}`},
		Rust:     {`zz[a&&b]`, `zz\p{Nope}`, `zz)|(zz`, `\b{start}zz`},
		DotNet:   {`zz[a-z-[b]]`, `(?<a-b>zz)`},
	} {
		for _, pattern := range patterns {
			if m := Compile(Query{Patterns: []string{pattern}, Syntax: syntax}); m.Err() == nil || !m.Prints("a\n") {
				t.Errorf("%.40q in syntax %d was translated", pattern, syntax)
			}
		}
	}
	if !(Matcher{}).Prints("a") || !Compile(Query{}).Prints("a") {
		t.Error("a search with no pattern must match")
	}
}

func TestWorkIsBounded(t *testing.T) {
	m := Compile(Query{Patterns: []string{"a{400}b"}, Syntax: Extended})
	if m.Prints(strings.Repeat("a\n", 1000)) || !m.Prints(strings.Repeat("a\n", 1<<20)) {
		t.Error("only content that is too costly to search counts as printed")
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`a\(b*\)[^c-e]\{2\}`, "abbxx\n", uint8(Basic), uint8(0))
	f.Add(`(?i)(?<=k=)\w+|\p{L}`, "K=é\r\n", uint8(Perl), uint8(0x82))
	f.Fuzz(func(t *testing.T, pattern, content string, syntax, options uint8) {
		q := withOptions(Query{Patterns: []string{pattern}, Syntax: Syntax(syntax % 6)}, options)
		m := Compile(q)
		if prints := m.Prints(content); m.Err() != nil && content != "" && !prints {
			t.Error("an untranslated pattern must match")
		}
		// A line is printed by a search or by its inverse.
		if q.Invert = !q.Invert; content != "" && !q.OnlyMatching && !m.Prints(content) && !Compile(q).Prints(content) {
			t.Error("neither the search nor its inverse prints")
		}
		if utf8.ValidString(pattern) && !Compile(Query{Patterns: q.Patterns, Syntax: Fixed}).Prints(content+pattern+"\n") {
			t.Error("a fixed string was not found in text that holds it")
		}
	})
}

func withOptions(q Query, bits uint8) Query {
	for i, option := range []*bool{&q.IgnoreCase, &q.SmartCase, &q.WholeWord, &q.WholeLine, &q.Invert, &q.Multiline, &q.NullData, &q.OnlyMatching} {
		*option = bits>>i&1 == 1
	}
	return q
}
