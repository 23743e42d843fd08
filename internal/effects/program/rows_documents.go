package program

// documentRows are programs that turn one document, picture or binary into another.
var documentRows = []Row{
	{Names: "pandoc", Operands: "read...",
		Flags: "write: -o --output --log; unpack: --extract-media; shell: -F --filter --pdf-engine; text: -f --from -r -t --to -w -M --metadata -V --variable; " +
			"read: -H --include-in-header -B --include-before-body -A --include-after-body"},
	{Names: "pdftotext, pdftops, pdftohtml, pdftoppm, pdftocairo, pdfimages, pdfseparate, ps2pdf, pdf2ps", Operands: "read write", Is: "long",
		Flags: "secret: -opw -upw; text: -f -l -r -x -y -W -H -enc; switch: -layout -raw -q -png -jpeg -all"},
	{Names: "qpdf", Operands: "guess... write", Flags: "?secret: --password; secret,secret: --encrypt"},
	{Names: "pdfunite, convert, magick, gm convert", Operands: "guess... write", Is: "long", Flags: "write: -write"},
	{Names: "magick identify", Operands: "guess..."},
	{Names: "mogrify, magick mogrify, optipng, oxipng, jpegoptim", Operands: "change...", Is: "long"},
	{Names: "ffmpeg, avconv", Operands: "change...", Is: "long",
		Flags: "read: -i; text: -f -c -c:v -c:a -vf -af -filter_complex -map -ss -t -to -r -s -b:v -b:a -metadata -loglevel -v; switch: -y -n -hide_banner -nostdin -an -vn"},
	{Names: "libreoffice, soffice", Operands: "guess...", Flags: "results: --outdir; text: --convert-to"},
	{Names: "xmllint", Operands: "read...", Flags: "text: --xpath --pattern --encode; write: -o --output -output; guess: --schema --relaxng --dtdvalid", Is: "long"},
	{Names: "xsltproc", Operands: "read...", Flags: "write: -o --output; text,text: --param --stringparam", Is: "long"},
	{Names: "xmlstarlet ed, xmlstarlet edit", Operands: "guess...", Flags: "text: -d -u -v -x -s -i -a -t -n -r -N", Modes: []Row{{If: "-L --inplace", Operands: "edit..."}}},
	{Names: "json.tool", Operands: "read write", Flags: "text: --indent; switch: --sort-keys --compact --json-lines --tab --no-ensure-ascii"}, // python -m
	{Names: "msgfmt, msgcat, msgmerge, xgettext", Operands: "read...", Flags: "write: -o --output-file --output; listing: --files-from; text: -d -k -L -l -D -w"},
	{Names: "objcopy, llvm-objcopy", Operands: "read update", Is: "lonefile", Flags: "text: -I -O -F -B -j -R -K -N -G -L -W --only-section --remove-section; switch: -S -g --strip-all --strip-debug"},
	{Names: "strip, llvm-strip, ranlib, patchelf, upx", Operands: "edit...", Flags: "write: -o --output; text: -R -K -N --set-rpath --set-interpreter --add-needed --set-soname"},
}
