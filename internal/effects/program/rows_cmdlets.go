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
	{Names: "get-content, gc, cat, type, more, import-csv, import-clixml, format-hex, get-filehash", Operands: "read...", Default: "-", Prints: PrintsInput,
		Flags: cmdletFlags + "read:" + pathFlags + "text: -totalcount -tail -head -first -last -delimiter -algorithm"},
	{Names: "set-content, add-content, ac, out-file, clear-content, clc, tee-object, export-csv", Operands: "write text...", Prints: PrintsNothing,
		Flags: cmdletFlags + "write: -filepath -path -literalpath; text: -value -inputobject"},
	{Names: "new-item, ni", Operands: "write text...", Flags: cmdletFlags + "write:" + pathFlags + "text: -itemtype -type -value -name; guess: -target"},
	{Names: "md, mkdir", Operands: "mkdir...", Flags: cmdletFlags + "mkdir: -path"},
	{Names: "copy-item, cpi, copy, cp, xcopy", Operands: "source... target",
		Flags: cmdletFlags + "source:" + pathFlags + "target: -destination; recursive: -recurse -r /s /e"},
	{Names: "robocopy", Operands: "source target text...", Is: "merges recursive", Flags: "mirrors: /mir /purge; moves: /mov /move; dry: /l"},
	{Names: "move-item, mi, move, mv, rename-item, rni, ren", Operands: "source... target", Is: "moves recursive",
		Flags: cmdletFlags + "source:" + pathFlags + "target: -destination -newname"},
	{Names: "get-childitem, gci, dir, ls", Operands: "list...", Default: ".", Prints: PrintsPaths,
		Flags: cmdletFlags + "list:" + pathFlags + "recursive: -recurse -r /s; include: -filter -include; text: -depth; switch: /a /b /o"},
	{Names: "get-item, gi, resolve-path, convert-path", Operands: "stat...", Flags: cmdletFlags + "stat:" + pathFlags, Prints: PrintsOperands},
	{Names: "test-path, get-acl, get-itemproperty", Operands: "stat...", Flags: cmdletFlags + "stat:" + pathFlags},
	{Names: "select-string, sls", Operands: "pattern read...", Flags: cmdletFlags + "read:" + pathFlags + "pattern: -pattern; text: -context"},
	{Names: "findstr", Operands: "pattern read...", Flags: "recursive: /s; pattern@text: /c"},
	{Names: "compress-archive", Operands: "read write", Is: "recursive", Flags: "read:" + pathFlags + "write: -destinationpath"},
	{Names: "expand-archive", Operands: "archive unpack", Flags: "archive:" + pathFlags + "unpack: -destinationpath"},
	{Names: "icacls, cacls, takeown, attrib, set-acl", Operands: "attrs text...", Flags: "attrs: /f -path; recursive: /t /r /s"},
	{Names: "format, format-volume", Operands: "delete text...", Is: "recursive"},
	{Names: "certutil", Operands: "guess...", Flags: "decodes: -decode; downloads: -urlcache"},

	{Names: "invoke-webrequest, iwr, invoke-restmethod, irm, start-bitstransfer", Operands: "url", Is: "downloads",
		Flags: "url: -uri -source; write: -outfile -destination; read: -infile; text: -method -headers -body -contenttype"},
	{Names: "invoke-expression, iex", Operands: "code...", Language: PowerShell, Is: "interpreter", Flags: "code: -command"},
	{Names: "start-process, saps, start", Operands: "guess...", Flags: "elevates: -verb; guess: -filepath"},
	{Names: "runas", Operands: "text...", Is: "elevates"},

	{Names: "write-output, write-host, write, echo", Is: "literal", Prints: PrintsEcho},
	{Names: "get-location, gl", Prints: PrintsCwd},
	{Names: "join-path", Operands: "text...", Flags: "text: -path -childpath", Prints: PrintsJoined},
	{Names: "where-object, where, ?, select-object, select, sort-object, out-string, foreach-object, foreach, %", Is: "literal", Prints: PrintsSome},
}
