package program

// syncRows are programs that copy, mirror, back up and thin out whole folders.
var syncRows = []Row{
	{Names: "rsync, openrsync", Operands: "source... target", Is: "network allletters",
		Flags: "recursive: -r -a --recursive --archive; exclude: --exclude; keep: --include; follows: -L --copy-links -k --copy-dirlinks --copy-unsafe-links; " +
			"dry: -n --dry-run --list-only; parents: -R --relative; moves: --remove-source-files --remove-sent-files; " +
			"mirrors: --delete --del --delete-before --delete-during --delete-delay --delete-after --delete-excluded --delete-missing-args; " +
			"shell: -e --rsh; read: --files-from --exclude-from --include-from --password-file --early-input; source: --read-batch; filter: -f --filter; " +
			"write: --log-file --write-batch --only-write-batch; unpack: --backup-dir; mkdir: -T --temp-dir --partial-dir; guess: --link-dest --copy-dest --compare-dest; " +
			"text: --chmod --chown --port --rsync-path --timeout --contimeout --bwlimit --info --debug --suffix -B --block-size --max-delete --max-size --min-size " +
			"--usermap --groupmap -@ --modify-window --compress-level --skip-compress -M --remote-option --out-format --log-file-format --iconv --address; " +
			"switch: --verbose --quiet --checksum --backup --update --inplace --append --append-verify --dirs --mkpath --links --safe-links --hard-links --perms --acls " +
			"--xattrs --owner --group --times --omit-dir-times --sparse --whole-file --one-file-system --existing --ignore-existing --ignore-errors --force --partial " +
			"--prune-empty-dirs --numeric-ids --ignore-times --size-only --compress --cvs-exclude --from0 --stats --human-readable --progress --itemize-changes " +
			"--no-perms --no-owner --no-group --no-times",
		Modes: []Row{{If: "--files-from", Is: "recursive fills"}}}, // the list may name anything below the source

	{Names: "rclone", Operands: "remote...", Is: "shared",
		Flags: "exclude: --exclude; keep: --include; filter: -f --filter; dry: -n --dry-run; follows: -L --copy-links; shell: --password-command; " +
			"write: --log-file; guess: --config --files-from --exclude-from --include-from --filter-from; secret: --pass --rc-pass --sftp-pass --ftp-pass --s3-secret-access-key; " +
			"text: --transfers --checkers --bwlimit --max-age --min-age --max-size --min-size --max-depth --retries --stats --log-level; " +
			"switch: -P --progress -v --verbose -q --quiet -c --checksum -u --update -i --interactive --fast-list --size-only --ignore-existing"},
	{Names: "rclone copy", Operands: "source target", Is: "network recursive fills"},
	{Names: "rclone sync", Operands: "source target", Is: "network recursive fills mirrors"},
	{Names: "rclone move", Operands: "source target", Is: "network recursive fills moves"},
	{Names: "rclone copyto", Operands: "source target", Is: "network recursive merges"},
	{Names: "rclone moveto", Operands: "source target", Is: "network recursive merges moves"},
	{Names: "rclone purge, rclone delete, rclone deletefile", Operands: "delete", Is: "network recursive"},
	{Names: "rclone rmdir, rclone rmdirs, rclone dedupe, rclone cleanup", Operands: "prune...", Is: "network"},
	{Names: "rclone cat, rclone serve http, rclone serve webdav, rclone serve ftp, rclone serve sftp", Operands: "read", Is: "network recursive"},
	{Names: "rclone rcat, rclone touch", Operands: "write", Is: "network"},
	{Names: "rclone copyurl", Operands: "url write", Is: "network downloads"},
	{Names: "rclone obscure", Operands: "secret", Is: "secretinput"},
	// Each side gets the other's changes, deletes too.
	{Names: "rclone bisync", Operands: "edit edit", Is: "network recursive prunes"},
	{Names: "unison", Operands: "edit edit text...", Is: "network recursive prunes long",
		Flags: "text: -path -ignore -prefer -force -sshargs; write: -logfile; shell: -sshcmd -diff; switch: -batch -auto -silent -times"},
	{Names: "rdiff-backup, rdiff-backup backup, rdiff-backup restore", Operands: "source target", Is: "network recursive merges mirrors", Flags: "exclude: --exclude; keep: --include"},
	{Names: "ditto", Operands: "source... target", Is: "recursive fills", Flags: "text: --arch --bom; switch: -v -V -c -x -k --rsrc --keepParent"},
	{Names: "ncp, lndir", Operands: "source target", Is: "recursive merges"},
	{Names: "cpy, cpy-cli, cpx, copyfiles", Operands: "source... into", Is: "recursive", Flags: "text: -u --up --rename; chdir: --cwd; mirrors: -C --clean"},
	{Names: "stow", Operands: "stat...", Flags: "unpack: -t --target; base: -d --dir; dry: -n --no --simulate"},

	{Names: "restic, borg", Operands: "guess...", Is: "shared", Flags: "remote: -r --repo; guess: -p --password-file; shell: --password-command --rsh; dry: -n --dry-run"},
	{Names: "restic backup", Operands: "read...", Is: "recursive", Flags: "exclude: -e --exclude; listing: --files-from; text: --tag -H --host"},
	{Names: "restic restore", Operands: "text", Flags: "unpack: -t --target; clears: --delete; text: -e --exclude -i --include"},
	{Names: "borg create", Operands: "remote read...", Is: "recursive", Flags: "exclude: -e --exclude; text: -C --compression; switch: -s --stats -v --progress --list"},
	{Names: "borg extract", Operands: "remote write...", Also: "unpack@."},

	{Names: "fdupes, jdupes", Operands: "list...", Flags: "recursive: -r --recurse; text: -o --order", Modes: []Row{{If: "-d --delete", Operands: "prune..."}}},
	{Names: "rdfind", Operands: "list...", Is: "long recursive", Flags: "text: -deleteduplicates -makehardlinks -makesymlinks -dryrun -minsize; write: -outputname",
		Modes: []Row{{If: "-deleteduplicates -makehardlinks -makesymlinks", Operands: "prune..."}}},
	{Names: "tmpreaper, tmpwatch", Operands: "text prune...", Flags: "dry: -t --test; text: --protect"},
	{Names: "pyclean, py3clean, dot_clean", Operands: "prune..."},
}
