package program

const vimFlags = "ex: + -c --cmd --remote-send; read: -u -U -S -q; write: -w -W -i --startuptime --log; text: -t -T --servername"

// editorRows are editors, pagers, pickers and debuggers, whose own commands can start a shell.
var editorRows = []Row{
	{Names: "vi, vim, nvim, gvim, mvim, vimdiff, vim.basic, vim.tiny", Operands: "edit...", Flags: vimFlags, Modes: []Row{{If: "-e -E", Also: "ex@-"}}},
	{Names: "view", Operands: "read...", Flags: vimFlags},
	{Names: "ex, ed, red", Operands: "edit...", Also: "ex@-", Flags: "ex: + -c --cmd; read: -u -S; text: -p --prompt"},
	{Names: "nano, pico, micro, hx, joe, kak, mcedit", Operands: "edit...", Flags: "?text: +; shell: --speller; read: --rcfile"},
	{Names: "emacs, emacsclient", Operands: "edit...", Is: "long",
		Flags: "lisp: --eval -eval --execute -e; read: -l --load --script --insert; chdir: --chdir; text: -f --funcall -L --directory; ?text: +"},
	{Names: "sudoedit, visudo, vipw, vigr", Operands: "edit...", Flags: "edit: -f --file", Is: "elevates"},

	{Names: "less, more, most, pager", Operands: "read...", Flags: "console: +; write: -o -O --log-file --LOG-FILE; read: -k --lesskey-file --lesskey-src -T"},
	{Names: "bat, batcat", Operands: "read...", Flags: "shell: --pager; text: -l --language -r --line-range -H --style --theme"},
	{Names: "man", Operands: "guess...", Flags: "shell: -P --pager; ?shell: -H --html; read: -C --config-file; text: -M -L -S -s -m -e -E -R -r -p",
		Modes: []Row{{If: "-l --local-file", Operands: "read..."}}},
	{Names: "info", Operands: "text...", Flags: "write: -o --output --dribble; guess: -f --file"},
	{Names: "fzf, sk, fzf-tmux", Operands: "text...",
		Flags: "shell: --preview --cmd --info-command; action: --bind; write: --history; text: -q --query -f --filter --prompt --info --header --preview-window -d --delimiter"},

	{Names: "gdb, gdb-multiarch, rust-gdb, cgdb", Operands: "guess...", Also: "console@-", Is: "long standalone",
		Flags: "console: -ex --ex -iex --iex -eval-command --eval-command -init-eval-command --init-eval-command; command: -args --args; " +
			"read: -x -ix -command --command --init-command; chdir: -cd --cd; text: -p --pid"},
	{Names: "lldb, rust-lldb", Operands: "guess...", Also: "console@-", Is: "standalone",
		Flags: "console: -o --one-line -O --one-line-before-file -k --one-line-on-crash; command: --; read: -s --source -S; text: -p -n"},
}
