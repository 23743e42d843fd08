package program

const (
	tarFlags = "archive: -f --file -T --files-from -X --exclude-from; base: -C --directory --cd; exclude: --exclude; follows: -h --dereference; " +
		"shell: --to-command -I --use-compress-program -F --info-script --new-volume-script --rsh-command --rmt-command; action: --checkpoint-action; " +
		"update: -g --listed-incremental --volno-file; write: --index-file; ?unpack: --one-top-level; secret: --passphrase; prunes: --recursive-unlink; " +
		"text: --transform --xform --strip-components --owner --group --mode --mtime -b --blocking-factor --format --sort --label -K --starting-file " +
		"-N --newer --after-date --newer-mtime --suffix --warning --record-size --exclude-tag --exclude-ignore --add-file; decodes: -O --to-stdout; " +
		"?text: --checkpoint --totals --backup --occurrence; switch: -z --gzip -j --bzip2 -J --xz --zstd -a --auto-compress -v --verbose -t --list -p -P -k -m -o " +
		"--preserve-permissions --absolute-names --overwrite --numeric-owner --no-same-owner --wildcards --null --exclude-vcs --exclude-vcs-ignores --one-file-system"
	sevenZipFlags = "?secret: -p; ?text: -t -m -x -i -v -r -a -b -w -s; switch: -y"
	// A compressor's modes that leave the file alone.
	compressorReads = "-c --stdout --to-stdout -t --test -l --list"
	compressorFlags = "recursive: -r --recursive; decodes: -d --decompress --uncompress; suffix: -S --suffix; "
)

// compressor returns the row of a program that replaces each file by a packed or unpacked one.
func compressor(names, suffix, flags, is string) Row {
	return Row{Names: names, Operands: "recode...", Also: "suffix@" + suffix, Flags: compressorFlags + flags, Is: is,
		Modes: []Row{{If: compressorReads, Operands: "read..."}}}
}

// archiveRows are programs that pack and unpack.
var archiveRows = []Row{
	{Names: "tar, gtar, bsdtar", Operands: "text...", Is: "bundled positional", Flags: tarFlags,
		Modes: []Row{
			{If: "-c --create", Operands: "read...", Flags: "write: -f --file; listing: -T --files-from; read: --add-file", Is: "recursive"},
			{If: "-r --append -u --update -A --catenate --concatenate", Operands: "read...", Flags: "update: -f --file; listing: -T --files-from; read: --add-file", Is: "recursive"},
			{If: "--delete", Flags: "update: -f --file"},
			{If: "-d --diff --compare", Operands: "read...", Is: "recursive"},
			{If: "-x --extract --get", Operands: "write...", Also: "unpack@."},
			{If: "-O --to-stdout", Operands: "read...", Also: "text@."},
			{If: "--anchored --no-wildcards --no-wildcards-match-slash", Flags: "text: --exclude"}, // it then matches less than it seems to
			{If: "--remove-files", Operands: "source...", Is: "moves"},
		}},
	{Names: "jar", Operands: "text...", Is: "bundled positional", Flags: "archive: -f --file -m --manifest; base: -C --dir; text: -e --main-class",
		Modes: []Row{
			{If: "-c --create", Operands: "read...", Flags: "write: -f --file", Is: "recursive"},
			{If: "-u --update", Operands: "read...", Flags: "update: -f --file", Is: "recursive"},
			{If: "-x --extract", Operands: "write...", Also: "unpack@."},
		}},
	{Names: "ar, gcc-ar, llvm-ar", Operands: "archive text...", Is: "bundled", Flags: "base: --output; text: --plugin --target; switch: -c -s -v -u -t -p -D",
		Modes: []Row{
			{If: "-r -q", Operands: "update read..."},
			{If: "-d -m", Operands: "update text..."},
			{If: "-x", Operands: "archive write...", Also: "unpack@."},
		}},
	{Names: "zip", Operands: "update read...", Is: "follows",
		Flags: "recursive: -r -R --recurse-paths --recurse-patterns; exclude...: -x --exclude; include...: -i --include; listing@-: -@ --names-stdin; " +
			"secret: -P --password; shell: -TT --unzip-command; write: -O --out --output-file -lf --logfile-path; text: -n -t -tt -b -s -Z -ds; " +
			"switch: -q -v -j -y -u -f -g -X -D -T -e -o -0 -1 -6 -9 -FS -sf -db -dc -dd -dg -du -dv -MM --quiet --junk-paths --symlinks",
		Modes: []Row{{If: "-m --move", Operands: "update source...", Is: "moves"}, {If: "-d --delete", Operands: "update text..."}}},
	{Names: "unzip", Operands: "archive write...", Also: "unpack@.", Flags: "base: -d; secret: -P; text...: -x; dry: -l -t -v -Z -z; switch: -o -q -n -j -a -u -f",
		Modes: []Row{{If: "-p -c", Operands: "archive read...", Is: "dry decodes"}}},
	{Names: "zipinfo, zipdetails, funzip, rpm2cpio", Operands: "archive text...", Is: "decodes"},
	{Names: "zipfile, tarfile", Operands: "text...", Flags: "archive: -l --list -t --test; switch: -v", // python -m
		Modes: []Row{{If: "-c --create", Operands: "write read...", Is: "recursive"}, {If: "-e --extract", Operands: "archive unpack...", Default: "."}}},
	{Names: "cpio, bsdcpio", Operands: "text...",
		Flags: "archive: -F --file -I -E --pattern-file; write: -O; base: -D --directory; shell: --rsh-command; text: -H --format -R --owner -C -M; dry: -t --list; " +
			"switch: -d -m -u -v -a -0 --make-directories --null --quiet",
		Modes: []Row{
			{If: "-o --create", Also: "listing@-", Flags: "write: -F --file"},
			{If: "-p --pass-through", Operands: "unpack", Also: "listing@-"},
			{If: "-i --extract", Operands: "write...", Also: "unpack@."},
		}},
	{Names: "pax", Operands: "text...", Flags: "archive: -f; text: -B -b -E -G -M -o -p -s -T -U -x; follows: -L",
		Modes: []Row{
			{If: "-r", Also: "unpack@."},
			{If: "-w", Operands: "read...", Flags: "write: -f", Is: "recursive"},
			{Operands: "source... into", Also: "text@.", Is: "parents"},
		}},
	{Names: "7z, 7za, 7zr, 7zz, rar, unrar", Operands: "guess...", Flags: "?secret: -p"},
	{Names: "7z a, 7za a, 7zr a, 7zz a, 7z u, 7za u, 7zz u, rar a, rar u", Operands: "update read...", Is: "recursive", Flags: sevenZipFlags,
		Modes: []Row{{If: "-sdel -df", Operands: "update source...", Is: "moves"}}},
	{Names: "rar m", Operands: "update source...", Is: "recursive moves", Flags: sevenZipFlags},
	{Names: "7z d, 7za d, 7zz d, 7z rn, 7za rn, 7zz rn, rar d", Operands: "update text...", Flags: sevenZipFlags},
	{Names: "7z x, 7z e, 7za x, 7za e, 7zr x, 7zr e, 7zz x, 7zz e", Operands: "archive write...", Also: "unpack@.", Flags: "?base: -o; " + sevenZipFlags,
		Modes: []Row{{If: "-so", Operands: "archive read...", Is: "dry decodes"}}},
	{Names: "unrar x, unrar e, rar x, rar e", Operands: "archive unpack...", Default: ".", Flags: "?unpack: -op; ?text: -o; " + sevenZipFlags},
	{Names: "unar", Operands: "archive write...", Also: "unpack@.", Flags: "base: -o -output-directory; secret: -p -password", Is: "long"},
	{Names: "aunpack, cabextract, ouch decompress, ouch d", Operands: "archive...", Also: "unpack@.", Flags: "base: -X --extract-to -d --directory --dir"},
	{Names: "apack", Operands: "write read...", Is: "recursive"},
	{Names: "ouch compress, ouch c", Operands: "read... write", Is: "recursive"},
	{Names: "mksquashfs", Operands: "read... write", Is: "recursive long", Flags: "text: -comp -b -processors; exclude...: -e; switch: -noappend -quiet -all-root"},
	{Names: "unsquashfs", Operands: "archive text...", Is: "long", Flags: "unpack: -d -dest; switch: -f -force -q -quiet"},
	{Names: "mkisofs, genisoimage, xorrisofs", Operands: "read...", Is: "recursive long", Flags: "write: -o -output; text: -V -b -c; exclude: -m -x; switch: -J -R -r"},
	{Names: "dpkg, dpkg-deb", Operands: "guess...", Modes: []Row{
		{If: "-x --extract -X --vextract -R --raw-extract -e --control", Operands: "archive unpack"},
		{If: "-b --build", Operands: "read write", Is: "recursive"},
	}},

	compressor("gzip, pigz", ".gz", "keeps: -k --keep; text: -p -b", ""),
	compressor("gunzip, unpigz", ".gz", "keeps: -k --keep", "decodes"),
	compressor("bzip2, pbzip2, lbzip2", ".bz2", "keeps: -k --keep", ""),
	compressor("bunzip2", ".bz2", "keeps: -k --keep", "decodes"),
	compressor("xz", ".xz", "keeps: -k --keep; text: -T --threads -F --format -C --check -M; ?listing: --files --files0", ""),
	compressor("unxz, unlzma, uncompress", ".xz", "keeps: -k --keep; text: -T --threads", "decodes"),
	compressor("lzma", ".lzma", "keeps: -k --keep", ""),
	compressor("lzip, plzip", ".lz", "keeps: -k --keep; write: -o --output", ""),
	compressor("compress", ".Z", "text: -b", ""),
	compressor("zstd, zstdmt, pzstd", ".zst", "moves: --rm; write: -o; archive: -D; unpack: --output-dir-flat --output-dir-mirror; listing: --filelist", "keeps"),
	compressor("unzstd", ".zst", "moves: --rm; write: -o; archive: -D", "keeps decodes"),
	compressor("brotli", ".br", "moves: -j --rm; write: -o --output; text: -q -w", "keeps"),
	compressor("lzop", ".lzo", "moves: -U --delete; write: -o --output", "keeps"),
	{Names: "lz4, unlz4", Operands: "recode write", Also: "suffix@.lz4", Is: "keeps", Flags: "moves: --rm; decodes: -d --decompress; archive: -D",
		Modes: []Row{{If: "-m --multiple", Operands: "recode..."}, {If: "-r", Operands: "recode...", Is: "recursive"}, {If: compressorReads, Operands: "read..."}}},
}
