package program

const (
	pathFlags   = " -path -literalpath -lp -pspath; "
	cmdletFlags = "text: -erroraction -ea -encoding -filter -include -exclude -credential; dry: -whatif; switch: -force -confirm; "
)

// windowsRows are cmd's commands and PowerShell's cmdlets, with their aliases.
// Their flags are written in lower case.
var windowsRows = []Row{
	{Names: "remove-item, ri, rm, del, erase, rd, rmdir", Operands: "delete...", Default: "-",
		Flags: cmdletFlags + "delete:" + pathFlags + "recursive: -recurse -r -rf -fr /s; switch: /q /f /p /a"},
	{Names: "get-content, gc, cat, type, more, import-csv, import-clixml, import-powershelldatafile, format-hex, get-filehash", Operands: "read...", Default: "-", Prints: PrintsInput,
		Flags: cmdletFlags + "read:" + pathFlags + "text: -totalcount -tail -head -first -last -delimiter -algorithm"},
	{Names: "set-content, add-content, ac, out-file, clear-content, clc, clear-item, set-item, tee-object, export-csv, export-clixml, export-alias, start-transcript", Operands: "write text...", Prints: PrintsNothing,
		Flags: cmdletFlags + "write: -filepath -path -literalpath; text: -value -inputobject -width -depth -delimiter"},
	{Names: "new-item, ni", Operands: "write text...", Flags: cmdletFlags + "write:" + pathFlags + "text: -itemtype -type -value -name; guess: -target"},
	{Names: "md, mkdir", Operands: "mkdir...", Flags: cmdletFlags + "mkdir: -path"},
	{Names: "mklink", Operands: "target source", Is: "merges symlinks", Flags: "switch: /d /j", Modes: []Row{{If: "/h", Operands: "write attrs"}}},
	{Names: "copy-item, cpi, copy, cp, xcopy", Operands: "source... target",
		Flags: cmdletFlags + "source:" + pathFlags + "target: -destination; recursive: -recurse -r /s /e; switch: /-y"},
	{Names: "robocopy", Operands: "source target text...", Is: "merges recursive", Flags: "mirrors: /mir /purge; moves: /mov /move; dry: /l"},
	{Names: "move-item, mi, move, mv, rename-item, rni, ren", Operands: "source... target", Is: "moves recursive",
		Flags: cmdletFlags + "source:" + pathFlags + "target: -destination -newname"},
	{Names: "get-childitem, gci, dir, ls", Operands: "list...", Default: ".", Prints: PrintsPaths,
		Flags: cmdletFlags + "list:" + pathFlags + "recursive: -recurse -r /s; include: -filter -include; text: -depth; switch: /a /b /o"},
	{Names: "get-item, gi, resolve-path, convert-path", Operands: "stat...", Flags: cmdletFlags + "stat:" + pathFlags, Prints: PrintsOperands},
	{Names: "test-path, get-acl, get-itemproperty", Operands: "stat...", Flags: cmdletFlags + "stat:" + pathFlags},
	{Names: "select-string, sls", Operands: "pattern read...", Is: "searches", Flags: cmdletFlags + "read:" + pathFlags + "pattern: -pattern; text: -context"},
	{Names: "select-xml", Operands: "pattern read...", Flags: "read:" + pathFlags + "pattern: -xpath; text: -content -namespace"},
	{Names: "findstr", Operands: "pattern read...", Flags: "recursive: /s; pattern@text: /c"},
	{Names: "compress-archive", Operands: "read write", Is: "recursive", Flags: "read:" + pathFlags + "write: -destinationpath; dry: -whatif"},
	{Names: "expand-archive", Operands: "archive unpack", Flags: "archive:" + pathFlags + "unpack: -destinationpath; dry: -whatif"},
	{Names: "icacls, cacls, takeown, attrib, set-acl, set-itemproperty, unblock-file", Operands: "attrs text...", Flags: "attrs: /f -path -literalpath; text: -name -value; recursive: /t /r /s"},
	{Names: "format", Operands: "delete text...", Is: "recursive"},
	{Names: "format-volume, clear-disk, initialize-disk, remove-partition, diskpart", Operands: "text...", Also: "write@/dev/disk", Flags: "dry: -whatif"},
	{Names: "certutil", Operands: "guess...", Flags: "decodes: -decode; downloads: -urlcache"},

	{Names: "invoke-webrequest, iwr, invoke-restmethod, irm, start-bitstransfer", Operands: "url", Is: "downloads",
		Flags: "url: -uri -source; write: -outfile -destination; read: -infile; text: -method -headers -body -contenttype -timeoutsec -useragent"},
	{Names: "invoke-expression, iex", Operands: "code...", Language: PowerShell, Is: "interpreter", Flags: "code: -command"},
	{Names: "start-process, saps, start", Operands: "guess...", Flags: "elevates: -verb; guess: -filepath"},
	{Names: "runas", Operands: "text...", Is: "elevates"},

	{Names: "write-output, write-host, write, echo", Is: "literal", Prints: PrintsEcho},
	{Names: "write-error, write-warning, write-verbose, write-debug, write-information, write-progress", Is: "literal", Prints: PrintsNothing},
	{Names: "read-host, format-table, format-list, get-member, get-help", Is: "literal"},
	{Names: "new-guid", Is: "literal", Prints: PrintsName},
	{Names: "convertto-securestring", Operands: "secret", Flags: "secret: -string"},
	{Names: "get-location, gl", Prints: PrintsCwd},
	{Names: "join-path", Operands: "text...", Flags: "text: -path -childpath", Prints: PrintsJoined},
	{Names: "where-object, where, ?, select-object, select, sort-object, out-string, foreach-object, foreach, %", Is: "literal", Prints: PrintsSome},
}

// HasWindowsRow reports whether a name, in lower case, is in windowsRows.
func (t *Table) HasWindowsRow(name string) bool { return t.windows[name] != nil }

// TakesValue reports whether the row gives a role to the word after a flag.
func (s *Spec) TakesValue(flag string) bool { return s.flags[flag].role != "" }
