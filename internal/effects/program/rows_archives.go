package program

// archiveRows are programs that pack and unpack.
var archiveRows = []Row{
	{Names: "tar, gtar, bsdtar", Operands: "text...", Is: "bundled positional",
		Flags: "archive: -f --file -T --files-from -X --exclude-from; base: -C --directory; exclude: --exclude; follows: -h --dereference; " +
			"shell: --to-command -I --use-compress-program; text: --transform --strip-components --owner --group --mode --mtime -b; decodes: -O --to-stdout",
		Modes: []Row{
			{If: "-c --create -r --append -u --update", Operands: "read...", Flags: "write: -f --file; listing: -T --files-from", Is: "recursive"},
			{If: "-x --extract --get", Operands: "write...", Also: "unpack@."},
			{If: "-O --to-stdout", Operands: "read...", Also: "text@."},
			{If: "--remove-files", Operands: "source...", Is: "moves"},
		}},
	{Names: "jar", Operands: "text...", Is: "bundled positional", Flags: "archive: -f --file; base: -C",
		Modes: []Row{{If: "-c --create -u --update", Operands: "read...", Flags: "write: -f --file", Is: "recursive"}}},
	{Names: "zip", Operands: "write read...", Is: "follows",
		Flags: "recursive: -r -R --recurse-paths; exclude...: -x --exclude; include...: -i --include; listing@-: -@; secret: -P --password; text: -n -t -b",
		Modes: []Row{{If: "-m --move", Operands: "write source...", Is: "moves"}, {If: "-d --delete", Operands: "write text..."}}},
	{Names: "cpio", Operands: "text...", Flags: "archive: -F --file -I; write: -O; chdir: -D --directory; text: -H --format -R --owner; dry: -t --list",
		Modes: []Row{
			{If: "-o --create", Also: "listing@-", Flags: "write: -F --file"},
			{If: "-p --pass-through", Operands: "unpack", Also: "listing@-"},
			{If: "-i --extract", Also: "unpack@."},
		}},
	{Names: "unzip", Operands: "archive write...", Also: "unpack@.", Flags: "base: -d; secret: -P; text...: -x; dry: -l -t -v -Z",
		Modes: []Row{{If: "-p -c", Operands: "archive read...", Is: "dry decodes"}}},
	{Names: "7z, 7za, 7zr, 7zz, rar, unrar", Operands: "guess..."},
	{Names: "7z a, 7za a, 7zr a, 7zz a, 7z u, rar a", Operands: "write read...", Is: "recursive", Flags: "moves: -sdel; ?secret: -p; ?text: -t -m -x -i -v -r"},
	{Names: "7z x, 7z e, 7za x, 7za e, 7zr x, 7zz x, 7zz e, unrar x, unrar e", Operands: "archive write...", Also: "unpack@.", Flags: "?base: -o; ?secret: -p"},
	{Names: "gzip, pigz, bzip2, xz, lzma, zstd, lz4, brotli, compress", Operands: "edit...",
		Flags: "recursive: -r --recursive; decodes: -d --decompress; write: -o; text: -S -T",
		Modes: []Row{{If: "-c --stdout -k --keep -t --test -l --list", Operands: "read..."}}},
	{Names: "gunzip, bunzip2, unxz, unzstd, uncompress", Operands: "edit...", Is: "decodes", Flags: "recursive: -r --recursive",
		Modes: []Row{{If: "-c --stdout -k --keep -t --test -l --list", Operands: "read..."}}},
}
