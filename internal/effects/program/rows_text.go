package program

const (
	grepFlags = "pattern: -e --regexp; patterns: -f --file; text: -A -B -C -m --max-count --context --after-context --before-context --label; " +
		"switch: --extended-regexp --fixed-strings --basic-regexp --perl-regexp --ignore-case --invert-match --word-regexp --line-regexp --quiet --silent " +
		"--no-messages --byte-offset --with-filename --no-filename --null --null-data --text --line-buffered --line-number --only-matching --count; "
	awkFlags = "text: -F -v --field-separator --assign -i --include -l --load; script: -f --file -E --exec; code: -e --source; " +
		"?write: -o --pretty-print -p --profile -d --dump-variables"
	hashNames = "md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum, shasum, b2sum, cksum, sum, md5"
)

// textRows are programs that read, search and edit contents.
var textRows = []Row{
	{Names: "cat, gcat, gio cat", Operands: "read...", Prints: PrintsInput, Modes: []Row{{If: "-n -b -A -v -e -E", Prints: PrintsUnknown}}},
	{Names: "pv", Operands: "read...", Flags: "write: -o --output -P --pidfile; text: -s --size -L --rate-limit -N --name -i -B", Prints: PrintsInput},
	{Names: "head, tail, ghead, gtail", Operands: "read...", Flags: "text: -n --lines -c --bytes -s --pid", Prints: PrintsSome,
		Modes: []Row{{If: "-c --bytes", Prints: PrintsUnknown}}},
	{Names: "tac", Operands: "read...", Flags: "text: -s --separator", Prints: PrintsSome},
	{Names: "shuf", Operands: "read...", Flags: "text: -n --head-count -i --input-range; write: -o --output; archive: --random-source", Prints: PrintsSome},
	{Names: "sort, gsort", Operands: "read...", Prints: PrintsSome,
		Flags: "text: -k --key -t --field-separator -S --buffer-size; write: -o --output; listing: --files0-from; archive: --random-source; " +
			"mkdir: -T --temporary-directory; shell: --compress-program"},
	{Names: "uniq", Operands: "read write", Flags: "text: -f --skip-fields -s --skip-chars -w --check-chars", Is: "allletters", Prints: PrintsSome,
		Modes: []Row{{If: "-c --count", Prints: PrintsUnknown}}},
	{Names: "glow, od, hexdump, hd, hexyl, strings, fold, fmt, pr, expand, unexpand, look, ptx, comm, cmp, join, tsort, readelf, objdump, nm, size, zcmp, zdiff",
		Operands: "read..."},
	{Names: "file", Operands: "read...", Flags: "listing: -f --files-from; read: -m --magic-file; text: -F -e -P"},
	{Names: "wc", Operands: "read...", Flags: "listing: --files0-from", Prints: PrintsName},
	{Names: "nl", Operands: "read...", Flags: "text: -b -s -w -v -n -i"},
	{Names: hashNames, Operands: "read...", Prints: PrintsName},
	{Names: "cut", Operands: "read...", Flags: "text: -d --delimiter -f --fields -c --characters -b --bytes --output-delimiter"},
	{Names: "paste", Operands: "read...", Flags: "text: -d --delimiters"},
	{Names: "column", Operands: "read...", Flags: "text: -c -s --separator -o --output-separator -N"},
	{Names: "split, gsplit", Operands: "read write", Flags: "text: -l --lines -b --bytes -n --number -a -C -t -p --additional-suffix; shell: --filter; switch: -d"},
	{Names: "csplit", Operands: "read text...", Flags: "text: -b -n; write: -f --prefix"},
	{Names: "iconv", Operands: "read...", Flags: "text: -f -t; write: -o --output", Is: "decodes"},
	{Names: "dos2unix, unix2dos, mac2unix, unix2mac", Operands: "edit...", Flags: "text: -c --convmode", Modes: []Row{{If: "-i --info", Operands: "read..."}}},
	{Names: "diff, gdiff, colordiff, diff3, delta, difft", Operands: "read...", Is: "shallow",
		Flags: "recursive: -r --recursive; exclude: --exclude -x; text: -I -L --label -U -C -W -F -S -D; read: --from-file --to-file; archive: -X --exclude-from; " +
			"shell: --diff-program --pager"},
	{Names: "sdiff", Operands: "read...", Flags: "write: -o --output; shell: --diff-program; text: -w -I"},
	{Names: "patch, gpatch", Operands: "edit diff", Also: "diff@-",
		Flags: "diff: -i --input; chdir: -d --directory; write: -o --output -r --reject-file; text: -p --strip -F --fuzz -B -D -g -V -Y -z; dry: --dry-run; " +
			"switch: -R -N -f -s -b -l -t -u -E --forward --reverse --batch --force --silent"},
	{Names: "apply_patch, applypatch", Operands: "patch...", Default: "-", Is: "literal"},

	{Names: "grep, egrep, fgrep, ggrep, zgrep, zegrep, zfgrep, bzgrep, xzgrep, zstdgrep, pcregrep, pcre2grep, ugrep, ug", Operands: "pattern read...", Prints: PrintsSome, Is: "searches allletters",
		Flags: grepFlags + "include: --include; skipfile: --exclude; skipfolder: --exclude-dir; read: --exclude-from; ?text: --color --colour; ?shell: --pager; " +
			"text: -d --directories -D --devices --binary-files --group-separator",
		Modes: []Row{
			{If: "-r --recursive -d --directories", Is: "recursive", Default: "."},
			{If: "-R --dereference-recursive", Is: "recursive follows", Default: "."},
			{If: "-o --only-matching -n --line-number", Prints: PrintsUnknown},
			{If: "-c --count -q --quiet --silent", Prints: PrintsName},
			{If: "-l -L --files-with-matches --files-without-match", Prints: PrintsPaths},
		}},
	{Names: "rgrep", Operands: "pattern read...", Default: ".", Is: "searches recursive allletters",
		Flags: grepFlags + "include: --include; skipfile: --exclude; skipfolder: --exclude-dir; text: -d -D"},
	{Names: "rg, rga", Operands: "pattern read...", Default: ".", Is: "searches recursive skipshidden ignores piped allletters",
		Flags: grepFlags + "glob: -g --glob --iglob; type: -t --type; shell: --pre --hostname-bin; read: --ignore-file; " +
			"text: -T --type-not --type-add -r --replace -j --threads -M --max-columns -E --encoding -d --max-depth --max-filesize --sort --sortr --color --colors " +
			"--engine --pre-glob --context-separator --path-separator; " +
			"switch: --case-sensitive --smart-case --column --count-matches --heading --no-heading --json --multiline --multiline-dotall --no-config --no-line-number " +
			"--pcre2 --pretty --search-zip --stats --trim --vimgrep --passthru --binary; " +
			"hidden: -. --hidden; noignore: --no-ignore --no-ignore-vcs --no-ignore-dot --no-ignore-parent --no-ignore-exclude --no-ignore-global --no-ignore-files; follows: -L --follow; " +
			"hidden noignore: -u --unrestricted", // that takes -uu, but a row cannot count
		Modes: []Row{
			{If: "-c --count --count-matches -q --quiet", Prints: PrintsName},
			{If: "--json", Prints: PrintsUnknown},
			{If: "--files", Operands: "list...", Prints: PrintsPaths},
			{If: "-l --files-with-matches --files-without-match", Prints: PrintsPaths},
		}},
	{Names: "ag", Operands: "pattern read...", Default: ".", Is: "searches recursive skipshidden ignores piped",
		Flags: "text: -m -G --depth; exclude: --ignore --ignore-dir; hidden: --hidden; hidden noignore: -u --unrestricted; noignore: -U -a -t --skip-vcs-ignores; " +
			"follows: -f --follow; shell: --pager; read: -p --path-to-ignore; switch: -i -s -S -w -Q -v -c -o --literal --nocolor --nogroup",
		Modes: []Row{{If: "-l -L", Prints: PrintsPaths}}},
	{Names: "ack", Operands: "pattern read...", Default: ".", Is: "searches recursive piped",
		Flags: "text: -A -B -m; pattern: --match; skipfolder: --ignore-dir; type: -t --type; shell: --pager; listing: --files-from; switch: -i -w -Q -v -c -o -l -h -H"},

	{Names: "sed, gsed", Operands: "code read...", Language: Sed, Is: "allletters",
		Flags: "code: -e --expression; script: -f --file; text: --line-length; either: -l; ?text: -i -I --in-place; " +
			"switch: --quiet --silent --regexp-extended --separate --null-data --posix --follow-symlinks",
		Modes: []Row{{If: "-i -I --in-place", Operands: "code edit..."}}},
	{Names: "awk, gawk, mawk, nawk", Operands: "code read...", Language: Awk, Flags: awkFlags,
		Modes: []Row{{If: "-i --include", Operands: "code edit..."}}},
	{Names: "sd", Operands: "text text edit...", Flags: "text: -f --flags -n; switch: -F -s", Modes: []Row{{If: "-p --preview", Operands: "text text read..."}}},
	{Names: "jq, gojq, jaq", Operands: "pattern read...", Is: "allletters",
		Flags: "patterns: -f --from-file; text: --indent -L; text,text: --arg --argjson; text,read: --rawfile --slurpfile --argfile; " +
			"switch: --raw-output --raw-input --compact-output --null-input --slurp --sort-keys --exit-status --join-output --tab"},
	{Names: "yq, xq, tomlq, yq e, yq eval, yq ea, yq eval-all", Operands: "pattern read...", Flags: "text: -o -p -I; patterns: --from-file; text,text: --arg; switch: -r -y -P -e", Is: "lonefile",
		Modes: []Row{{If: "-i --inplace --in-place", Operands: "pattern edit..."}}},

	{Names: "base64, base32, basenc, gbase64", Operands: "read...", Flags: "decodes: -d -D --decode; text: -w --wrap -b; write: -o --output; read: --input"},
	{Names: "xxd", Operands: "read write", Is: "long", Flags: "decodes: -r -revert -rp -pr; text: -l -len -s -seek -c -cols -g -o -n; switch: -p -ps -i -b -u -a -e"},
	{Names: "rev, zcat, gzcat, bzcat, xzcat, lzcat, zstdcat, lz4cat, zless, zmore, bzless, xzless", Operands: "read...", Is: "decodes"},
	{Names: "uudecode", Operands: "read...", Flags: "write: -o --output-file", Is: "decodes"},
	{Names: "tr", Is: "literal decodes"},
	{Names: "openssl", Operands: "guess...", Is: "long",
		Flags: "read: -in -key -inkey -cert -config -signkey -CAkey -kfile; write: -out -keyout -writerand -sess_out -keylogfile; host: -connect; decodes: -d -decrypt; " +
			"secret: -k -K -pass -passin -passout -password -hmac -macopt; text: -subj -addext"},
	{Names: "gpg, gpg2, age, sops", Operands: "guess...",
		Flags: "write: -o --output; list: --homedir; decodes: -d --decrypt; text: -r --recipient -u; host: --keyserver; read@~/.gnupg: --export-secret-keys --export-secret-subkeys; " +
			"secretinput: --passphrase-fd",
		Modes: []Row{{If: "--in-place", Operands: "edit..."}}},
	{Names: "sops exec-env, sops exec-file", Operands: "guess shell"},
}
