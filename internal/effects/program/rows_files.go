package program

const (
	copyFlags = "into: -t --target-directory; merges: -T --no-target-directory; text: -S --suffix; "
	sudoFlags = "text: -u --user -g --group -h --host -p --prompt -C --close-from -r --role -t --type -T -U; chdir: -D --chdir"
)

// fileRows are programs that make, move, remove and look at files.
var fileRows = []Row{
	{Names: "rm, grm", Operands: "delete...", Flags: "recursive: -r -R --recursive", Prints: PrintsNothing},
	{Names: "rmdir, unlink", Operands: "delete...", Prints: PrintsNothing},
	{Names: "rimraf, yarn rimraf, pnpm rimraf, del-cli, trash, trash-put, gvfs-trash, gio trash, gio remove, rmtrash, srm, wipe", Operands: "delete...", Is: "recursive"},
	{Names: "shred", Operands: "delete...", Flags: "text: -n --iterations -s --size; read: --random-source"},
	{Names: "cp, gcp", Operands: "source... target", Prints: PrintsNothing,
		Flags: copyFlags + "recursive: -r -R -a --recursive --archive; follows: -L --dereference; symlinks: -s --symbolic-link; links: -l --link"},
	{Names: "mv, gmv", Operands: "source... target", Flags: copyFlags, Is: "moves recursive", Prints: PrintsNothing},
	{Names: "ln, gln, link", Operands: "source... target", Is: "links allletters", Prints: PrintsNothing,
		Flags: copyFlags + "symlinks: -s --symbolic; merges: -n --no-dereference"},
	{Names: "install", Operands: "source... target", Flags: copyFlags + "text: -m --mode -o --owner -g --group",
		Modes: []Row{{If: "-d --directory", Operands: "mkdir..."}}},
	{Names: "ditto", Operands: "source... target", Is: "recursive merges"},
	{Names: "rename", Operands: "text edit...", Flags: "dry: -n"},
	{Names: "mkdir", Operands: "mkdir...", Flags: "text: -m --mode", Prints: PrintsNothing},
	{Names: "touch", Operands: "write...", Flags: "text: -d --date -t; stat: -r --reference", Prints: PrintsNothing},
	{Names: "truncate, fallocate", Operands: "write...", Flags: "text: -s --size -l --length -o; stat: -r --reference"},
	{Names: "mkfifo, mknod", Operands: "write text...", Flags: "text: -m --mode"},
	{Names: "tee, sponge", Operands: "write...", Prints: PrintsInput},
	{Names: "dd, dcfldd", Flags: "read: if; write: of", Is: "keyed noguess", Prints: PrintsInput},
	{Names: "mktemp", Operands: "text", Flags: "stat: -p; ?stat: --tmpdir; text: --suffix", Prints: PrintsTemp,
		Modes: []Row{{If: "-t --tmpdir", Is: "intemp"}, {If: "-d --directory", Is: "recursive"}}},

	// A mode such as -w reads as a flag, which leaves only paths among the operands.
	{Names: "chmod", Operands: "text attrs...", Flags: "recursive: -R --recursive; stat: --reference", Prints: PrintsNothing,
		Modes: []Row{{If: "--reference -r -w -x -X -s -t", Operands: "attrs..."}}},
	{Names: "chown, chgrp, chcon, chflags", Operands: "text attrs...", Flags: "recursive: -R --recursive; stat: --reference", Prints: PrintsNothing,
		Modes: []Row{{If: "--reference", Operands: "attrs..."}}},
	{Names: "chattr, setfacl, setfattr, xattr", Operands: "attrs...", Flags: "recursive: -R -r --recursive; text: -m --modify -x -n -v"},

	{Names: "ls, gls, exa, eza, lsd, vdir", Operands: "list...", Default: ".", Prints: PrintsEntries, Is: "allletters",
		Flags: "recursive: -R --recursive; hidden: -a -A --all --almost-all; text: -I --ignore --hide -w --width -T",
		Modes: []Row{{If: "-d --directory", Operands: "stat...", Prints: PrintsOperands}}},
	{Names: "tree", Operands: "list...", Default: ".", Is: "recursive", Flags: "text: -L -I -P --filelimit; write: -o"},
	{Names: "du, dust, ncdu", Operands: "stat...", Flags: "text: -d --max-depth -t --exclude -B"},
	{Names: "find, gfind, bfs", Is: "finds"},
	{Names: "fd, fdfind", Operands: "pattern list...", Default: ".", Is: "recursive skipshidden ignores standalone", Prints: PrintsPaths,
		Flags: "command: -x --exec -X --exec-batch; extension: -e --extension; exclude: -E --exclude; chdir: --base-directory; list: --search-path; " +
			"text: -t --type -d --max-depth -S --size --changed-within --changed-before; hidden: -H --hidden; noignore: -I --no-ignore; hidden noignore: -u --unrestricted"},
	{Names: "stat, df, lsattr, getfacl, namei, mountpoint, lsof, fuser", Operands: "stat...", Flags: "text: -c --format --printf"},
	{Names: "test, [", Flags: "stat: -e -f -d -r -w -x -s -L -h -S", Is: "long noguess", Prints: PrintsNothing},
	{Names: "realpath, readlink, greadlink, grealpath", Operands: "stat...", Flags: "text: --relative-to --relative-base", Prints: PrintsRealpath},
	{Names: "dirname", Operands: "text...", Prints: PrintsDirname},
	{Names: "basename", Operands: "text...", Prints: PrintsBasename},
	{Names: "pwd", Prints: PrintsCwd},

	{Names: "mkfs, mke2fs, mkswap, mkdosfs, newfs, wipefs, blkdiscard, fdisk, sfdisk, gdisk, sgdisk, cfdisk, parted, badblocks, fsck, e2fsck, " +
		"tune2fs, resize2fs, hdparm, pvcreate, cryptsetup, debugfs, diskutil", Operands: "change..."},
	{Names: "diskutil eraseDisk, diskutil eraseVolume, diskutil zeroDisk, diskutil secureErase, diskutil partitionDisk", Also: "write@/dev/disk"},

	{Names: "echo", Is: "literal", Prints: PrintsEcho},
	{Names: "printf", Is: "literal", Prints: PrintsFormat},
	{Names: "true, false, :, sleep, wait, kill, pkill, killall, umask, ulimit, hash, unalias, jobs, disown, getopts", Is: "literal", Prints: PrintsNothing},
	{Names: "which", Operands: "text...", Prints: PrintsProgram},
	{Names: "whoami, logname", Prints: PrintsUser},
	{Names: "printenv", Operands: "text...", Prints: PrintsVariable},
	{Names: "date", Operands: "text...", Flags: "read: -f --file; stat: -r --reference; text: -d --date", Prints: PrintsName},
	{Names: "seq, nproc, uuidgen, id, uname, hostname, pgrep, pidof", Is: "literal", Prints: PrintsName},
	{Names: "ps, man, help, info, whatis, apropos, expr, yes, logger, say, notify-send, tput, locate", Is: "literal"},
}
