package program

const copyFlags = "noclobber: -n --no-clobber; into: -t --target-directory; merges: -T --no-target-directory; text: -S --suffix; ?text: --backup; " +
	"switch: -f -i -v -b -u -p --force --interactive --verbose --update; "

// fileRows are programs that make, move, remove and look at files.
var fileRows = []Row{
	{Names: "rm, grm, zf_rm", Operands: "delete...", Flags: "recursive: -r -R --recursive", Prints: PrintsNothing},
	{Names: "rmdir, grmdir, zf_rmdir, unlink", Operands: "delete...", Prints: PrintsNothing},
	{Names: "rimraf, premove, del-cli, trash, trash-put, trash-cli, gvfs-trash, gvfs-rm, gio trash, gio remove, rmtrash, safe-rm",
		Operands: "delete...", Is: "recursive"},
	{Names: "srm, wipe", Operands: "delete...", Is: "recursive shreds"},
	{Names: "shred, gshred", Operands: "delete...", Is: "shreds", Flags: "text: -n --iterations -s --size; read: --random-source"},
	{Names: "cp, gcp", Operands: "source... target", Prints: PrintsNothing,
		Flags: copyFlags + "recursive: -r -R -a --recursive --archive; follows: -L --dereference; symlinks: -s --symbolic-link; links: -l --link; " +
			"parents: --parents; text: --no-preserve --sparse; ?text: --preserve --reflink; switch: -d -P -H -x --no-dereference"},
	{Names: "mv, gmv, zf_mv, gio move", Operands: "source... target", Flags: copyFlags, Is: "moves recursive", Prints: PrintsNothing},
	{Names: "gio copy", Operands: "source... target", Flags: copyFlags},
	// Their patterns are their own, and stand for whatever is in the folder.
	{Names: "zmv, mmv", Operands: "source target", Is: "moves recursive merges", Flags: "dry: -n; shell: -p -P; text: -o"},
	{Names: "zcp, zln", Operands: "source target", Is: "merges", Flags: "dry: -n; text: -o"},
	{Names: "ln, gln, zf_ln, link", Operands: "source... target", Is: "links allletters", Prints: PrintsNothing,
		Flags: copyFlags + "symlinks: -s --symbolic; merges: -n -h --no-dereference; switch: --relative"},
	{Names: "install, ginstall", Operands: "source... target", Flags: copyFlags + "text: -m --mode -o --owner -g --group; shell: --strip-program; switch: -D -s --strip -c -C",
		Modes: []Row{{If: "-d --directory", Operands: "mkdir..."}}},
	{Names: "rename, prename, file-rename, perl-rename, rename.ul", Operands: "pattern source...", Is: "moves", Flags: "dry: -n --nono --no-act; pattern: -e -E; switch: -v -f"},
	{Names: "mkdir, gmkdir, zf_mkdir, mkdirp", Operands: "mkdir...", Flags: "text: -m --mode", Prints: PrintsNothing},
	{Names: "touch, gtouch", Operands: "write...", Flags: "text: -d --date -t --time -A; stat: -r --reference", Is: "adds", Prints: PrintsNothing},
	{Names: "truncate, gtruncate", Operands: "write...", Flags: "text: -s --size; stat: -r --reference"},
	{Names: "fallocate", Operands: "update...", Flags: "text: -l --length -o --offset"},
	{Names: "mkfifo, mknod", Operands: "write text...", Flags: "text: -m --mode"},
	{Names: "tee, gtee, sponge, gio save", Operands: "write...", Flags: "adds: -a --append", Prints: PrintsInput},
	{Names: "dd, gdd, dcfldd, dc3dd", Flags: "read: if; write: of", Is: "keyed noguess", Prints: PrintsInput},
	{Names: "ddrescue", Operands: "read write update", Flags: "text: -b -c -i -o -r -s; switch: -f -n -d -v --force"},
	{Names: "mktemp", Operands: "text", Flags: "stat: -p; ?stat: --tmpdir; text: --suffix", Prints: PrintsTemp,
		Modes: []Row{{If: "-t --tmpdir", Is: "intemp"}, {If: "-d --directory", Is: "recursive"}}},

	// A mode such as -w reads as a flag, which leaves only paths among the operands.
	{Names: "chmod, gchmod, zf_chmod", Operands: "text attrs...", Flags: "recursive: -R --recursive; stat: --reference; switch: -f -v -c", Prints: PrintsNothing,
		Modes: []Row{{If: "--reference -r -w -x -X -s -t", Operands: "attrs..."}}},
	{Names: "chown, gchown, chgrp, zf_chown, zf_chgrp, chflags", Operands: "text attrs...", Prints: PrintsNothing,
		Flags: "recursive: -R --recursive; stat: --reference; text: --from; switch: -f -v -c -h", Modes: []Row{{If: "--reference", Operands: "attrs..."}}},
	{Names: "chcon", Operands: "text attrs...", Flags: "recursive: -R --recursive; stat: --reference; text: -u -r -t -l --user --role --type --range",
		Modes: []Row{{If: "--reference -u -r -t -l --user --role --type --range", Operands: "attrs..."}}},
	{Names: "chattr, xattr, restorecon", Operands: "attrs...", Flags: "recursive: -R -r"},
	{Names: "setfacl", Operands: "attrs...", Flags: "recursive: -R --recursive; text: -m --modify -x --remove --set; read: -M --modify-file -X --remove-file --set-file --restore"},
	{Names: "setfattr", Operands: "attrs...", Flags: "text: -n --name -v --value -x --remove; read: --restore"},
	{Names: "setcap", Operands: "text attrs...", Modes: []Row{{If: "-r", Operands: "attrs..."}}},

	{Names: "ls, gls, vdir", Operands: "list...", Default: ".", Prints: PrintsEntries, Is: "allletters",
		Flags: "recursive: -R --recursive; hidden: -a -A --all --almost-all; text: -I --ignore --hide --width; either: -w -T; ?text: --color",
		Modes: []Row{{If: "-d --directory", Operands: "stat...", Prints: PrintsOperands}}},
	{Names: "exa, eza, lsd", Operands: "list...", Default: ".", Prints: PrintsEntries,
		Flags: "recursive: -R --recurse --recursive -T --tree; hidden: -a -A --all; text: -I --ignore-glob --level --depth; switch: -l -1"},
	{Names: "tree", Operands: "list...", Default: ".", Is: "recursive", Flags: "text: -L -I -P --filelimit; write: -o"},
	{Names: "du, gdu, dust, ncdu", Operands: "stat...", Flags: "text: -d --max-depth --exclude; read: --files0-from --exclude-from"},
	{Names: "find, gfind, bfs", Is: "finds"},
	{Names: "fd, fdfind", Operands: "pattern list...", Default: ".", Is: "recursive skipshidden ignores standalone allletters", Prints: PrintsPaths,
		Flags: "command: -x --exec -X --exec-batch; extension: -e --extension; exclude: -E --exclude; chdir: -C --base-directory; list: --search-path; read: --ignore-file; " +
			"text: -t --type -d --max-depth --min-depth --exact-depth -S --size --changed-within --changed-before -c --color -j --threads -o --owner --max-results; " +
			"hidden: -H --hidden; noignore: -I --no-ignore --no-ignore-vcs; hidden noignore: -u --unrestricted; follows: -L --follow; " +
			"switch: --glob --regex --fixed-strings --full-path --absolute-path --print0 --ignore-case --case-sensitive"},
	{Names: "stat, gstat, zstat, df, lsattr, getfacl, getfattr, getcap, namei, mountpoint, lsof, fuser", Operands: "stat...", Flags: "text: -c --format --printf"},
	{Names: "test, [", Flags: "stat: -e -f -d -r -w -x -s -L -h -S", Is: "long noguess", Prints: PrintsNothing},
	{Names: "realpath, readlink, greadlink, grealpath", Operands: "stat...", Flags: "text: --relative-to --relative-base", Prints: PrintsRealpath},
	{Names: "cygpath", Operands: "text...", Flags: "text: -t --type -C; read: -f --file", Prints: PrintsOperands, // both spellings of a path are understood
		Modes: []Row{{If: "-f --file -D -H -O -P -S -W -F --desktop --homeroot --mydocs --smprograms --sysdir --windir --folder", Prints: PrintsUnknown}}},
	{Names: "wslpath", Operands: "text...", Prints: PrintsOperands},
	{Names: "dirname", Operands: "text...", Prints: PrintsDirname},
	{Names: "basename", Operands: "text...", Prints: PrintsBasename},
	{Names: "pwd", Prints: PrintsCwd},

	{Names: "mkfs, mke2fs, mkswap, mkdosfs, newfs, wipefs, blkdiscard, fdisk, sfdisk, gdisk, sgdisk, cfdisk, parted, badblocks, fsck, e2fsck, " +
		"tune2fs, resize2fs, hdparm, pvcreate, cryptsetup, debugfs, diskutil", Operands: "change..."},
	{Names: "diskutil eraseDisk, diskutil eraseVolume, diskutil zeroDisk, diskutil secureErase, diskutil partitionDisk", Also: "write@/dev/disk"},

	{Names: "echo", Is: "literal", Prints: PrintsEcho},
	{Names: "printf", Is: "literal", Prints: PrintsFormat},
	{Names: "print", Operands: "text...", Flags: "text: -u -C -f -v -x -X", Is: "ordered allletters", Prints: PrintsWords, // zsh's and ksh's
		Modes: []Row{{If: "-l -N", Prints: PrintsOperands}, {If: "-f -P", Prints: PrintsUnknown}}},
	{Names: "true, false, :, sleep, wait, kill, umask, ulimit, hash, unalias, jobs, disown, getopts", Is: "literal", Prints: PrintsNothing},
	{Names: "which", Operands: "text...", Prints: PrintsProgram},
	{Names: "whoami, logname", Prints: PrintsUser},
	{Names: "printenv", Operands: "text...", Prints: PrintsEnvironment},
	{Names: "set, export, declare, typeset", Prints: PrintsEnvironment}, // the shell acts on them itself if they have operands
	{Names: "date", Operands: "text...", Flags: "read: -f --file; stat: -r --reference; text: -d --date", Prints: PrintsName},
	{Names: "seq, nproc, uuidgen, id, uname, hostname, pidof", Is: "literal", Prints: PrintsName},
	{Names: "ps, help, whatis, apropos, expr, yes, say, notify-send, tput, locate", Is: "literal"},
	{Names: "logger", Operands: "text...", Flags: "read: -f --file; host: -n --server"},
}
