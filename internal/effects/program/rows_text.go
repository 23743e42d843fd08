package program

const (
	grepFlags = "pattern: -e --regexp; patterns: -f --file; text: -A -B -C -m --max-count --context --after-context --before-context --label; "
	awkFlags  = "text: -F -v --field-separator --assign -i --include; script: -f --file -E; code: -e --source"
	hashNames = "md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum, shasum, b2sum, cksum, sum, md5"
)

// textRows are programs that read, search and edit contents.
var textRows = []Row{
	{Names: "cat, gcat, pv", Operands: "read...", Prints: PrintsInput, Modes: []Row{{If: "-n -b -A -v -e -E", Prints: PrintsUnknown}}},
	{Names: "head, tail, ghead, gtail", Operands: "read...", Flags: "text: -n --lines -c --bytes -s --pid", Prints: PrintsSome,
		Modes: []Row{{If: "-c --bytes", Prints: PrintsUnknown}}},
	{Names: "tac, shuf", Operands: "read...", Flags: "text: -n -s -i; write: -o --output", Prints: PrintsSome},
	{Names: "sort, gsort", Operands: "read...", Flags: "text: -k --key -t --field-separator -S; write: -o --output; read: --files0-from", Prints: PrintsSome},
	{Names: "uniq", Operands: "read write", Flags: "text: -f -s -w", Prints: PrintsSome, Modes: []Row{{If: "-c --count", Prints: PrintsUnknown}}},
	{Names: "less, more, most, bat, batcat, view, glow, od, hexdump, hd, hexyl, strings, file, fold, fmt, pr, expand, unexpand, look, " +
		"comm, cmp, join, tsort, readelf, objdump, nm, " + hashNames, Operands: "read..."},
	{Names: "wc", Operands: "read...", Flags: "read: --files0-from", Prints: PrintsName},
	{Names: "nl", Operands: "read...", Flags: "text: -b -s -w -v -n -i"},
	{Names: "cut, paste, column", Operands: "read...", Flags: "text: -d --delimiter --delimiters -f --fields -c -b"},
	{Names: "split", Operands: "read write", Flags: "text: -l -b -n -a -C; shell: --filter"},
	{Names: "csplit", Operands: "read text...", Flags: "text: -b -n; write: -f --prefix"},
	{Names: "xmllint", Operands: "read...", Flags: "text: --xpath --pattern; write: -o --output"},
	{Names: "iconv", Operands: "read...", Flags: "text: -f -t; write: -o --output", Is: "decodes"},
	{Names: "dos2unix, unix2dos", Operands: "edit..."},
	{Names: "diff, colordiff, sdiff, diff3, delta, difft", Operands: "read...",
		Flags: "recursive: -r --recursive; exclude: --exclude -x; text: -I -L --label -U -C -W; read: --from-file --to-file -X"},
	{Names: "patch", Operands: "edit diff", Also: "diff@-",
		Flags: "diff: -i --input; chdir: -d --directory; write: -o --output -r; text: -p --strip -F; dry: --dry-run"},
	{Names: "apply_patch, applypatch", Operands: "patch...", Default: "-", Is: "literal"},

	{Names: "grep, egrep, fgrep, ggrep, zgrep, zegrep, bzgrep, xzgrep, pcregrep, pcre2grep, ugrep", Operands: "pattern read...", Prints: PrintsSome, Is: "allletters",
		Flags: grepFlags + "include: --include; skipfile: --exclude; skipfolder: --exclude-dir; read: --exclude-from; text: -d --directories -D",
		Modes: []Row{
			{If: "-r --recursive -d --directories", Is: "recursive", Default: "."},
			{If: "-R --dereference-recursive", Is: "recursive follows", Default: "."},
			{If: "-o --only-matching -c --count -n --line-number", Prints: PrintsUnknown},
			{If: "-l -L --files-with-matches --files-without-match", Prints: PrintsPaths},
		}},
	{Names: "rgrep", Operands: "pattern read...", Default: ".", Is: "recursive",
		Flags: grepFlags + "include: --include; skipfile: --exclude; skipfolder: --exclude-dir"},
	{Names: "rg, rga", Operands: "pattern read...", Default: ".", Is: "recursive skipshidden ignores piped allletters",
		Flags: grepFlags + "glob: -g --glob --iglob; type: -t --type; shell: --pre; read: --ignore-file; " +
			"text: -T --type-not --type-add -r --replace -j --threads -M --max-columns -E --encoding -d --max-depth --max-filesize --sort --sortr --color --colors; " +
			"hidden: -. --hidden; noignore: --no-ignore --no-ignore-vcs --no-ignore-dot --no-ignore-parent; follows: -L --follow; " +
			"hidden noignore: -u --unrestricted", // that takes -uu, but a row cannot count
		Modes: []Row{
			{If: "--files", Operands: "list...", Prints: PrintsPaths},
			{If: "-l --files-with-matches --files-without-match", Prints: PrintsPaths},
		}},
	{Names: "ag", Operands: "pattern read...", Default: ".", Is: "recursive skipshidden ignores piped",
		Flags: "text: -A -B -C -m -G --depth; exclude: --ignore --ignore-dir; hidden: --hidden; hidden noignore: -u --unrestricted; noignore: -U; follows: -f --follow",
		Modes: []Row{{If: "-l -L", Prints: PrintsPaths}}},
	{Names: "ack", Operands: "pattern read...", Default: ".", Is: "recursive piped", Flags: "text: -A -B -C -m; skipfolder: --ignore-dir; type: -t --type"},

	{Names: "sed, gsed", Operands: "code read...", Language: Sed, Is: "allletters", Flags: "code: -e --expression; script: -f --file; text: -l; ?text: -i -I --in-place",
		Modes: []Row{{If: "-i -I --in-place", Operands: "code edit..."}}},
	{Names: "awk, gawk, mawk, nawk", Operands: "code read...", Language: Awk, Flags: awkFlags,
		Modes: []Row{{If: "-i --include", Operands: "code edit..."}}},
	{Names: "sd", Operands: "text text edit..."},
	{Names: "jq, gojq, jaq", Operands: "pattern read...", Flags: "patterns: -f --from-file; text: --indent -L; +text: --arg --argjson; +read: --rawfile --slurpfile"},
	{Names: "yq, xq, yq e, yq eval, yq ea, yq eval-all", Operands: "pattern read...", Flags: "text: -o -p -I; +text: --arg", Is: "lonefile",
		Modes: []Row{{If: "-i --inplace --in-place", Operands: "pattern edit..."}}},
	{Names: "sqlite3, sqlite, duckdb", Operands: "edit code...", Language: SQL, Is: "long",
		Flags: "code: -cmd -c; script: -init; text: -separator -newline -nullvalue", Modes: []Row{{If: "-readonly", Operands: "read code..."}}},
	{Names: "vi, vim, nvim, ex, ed, nano, pico, emacs, micro, hx, joe, kak", Operands: "edit...", Flags: "text: -c --cmd --eval; read: -u -S"},
	{Names: "sudoedit, visudo", Operands: "edit...", Is: "elevates"},

	{Names: "base64, base32, basenc, gbase64", Operands: "read...", Flags: "decodes: -d -D --decode; text: -w --wrap -b; write: -o --output"},
	{Names: "xxd", Operands: "read write", Flags: "decodes: -r -revert; text: -l -s -c -g -o"},
	{Names: "rev, uudecode, zcat, gzcat, bzcat, xzcat, zstdcat, lz4cat, zless, zmore", Operands: "read...", Is: "decodes"},
	{Names: "tr", Is: "literal decodes"},
	{Names: "openssl", Operands: "guess...", Is: "long",
		Flags: "read: -in -key -inkey -cert -config -signkey -CAkey -kfile; write: -out -keyout; host: -connect; decodes: -d -decrypt; secret: -k -pass -passin -passout; text: -subj -addext"},
	{Names: "gpg, gpg2, age, sops", Operands: "guess...",
		Flags: "write: -o --output; list: --homedir; decodes: -d --decrypt; text: -r --recipient -u; host: --keyserver; read@~/.gnupg: --export-secret-keys --export-secret-subkeys"},
}
