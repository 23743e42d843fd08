package inline

import (
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// meaning is what a function does with its arguments. A method's receiver, if known, is the first.
type meaning uint8

const (
	reads meaning = iota + 1
	writes
	opens // reads or writes, by a mode
	lists
	deletes
	deletesTree
	copies
	copiesTree
	moves
	changesDir
	runs
	evaluates
	downloads
	decodes
	joins // returns its arguments as one path
	expands
	givesParent
	givesHome
	givesCwd
	givesVariable
	prints
	tests // returns nothing of its arguments' text
)

// functionNames lists functions by their last name, with an owner where that is too common.
var functionNames = []struct {
	meaning
	names string
}{
	{reads, "read_text read_bytes readFile readFileSync readTextFile readTextFileSync createReadStream Bun.file File.read File.binread " +
		"File.readlines File.foreach IO.read IO.readlines IO.binread file_get_contents readfile parse_ini_file read_file slurp read_csv read_json " +
		"read_table read_blob loadtxt load_dotenv dotenv_values loadEnvFile fileinput.input linecache.getlines io.lines readLines " +
		"ReadAllText ReadAllLines ReadAllBytes OpenRead"},
	{writes, "write_text write_bytes touch writeFile writeFileSync writeTextFile writeTextFileSync appendFile appendFileSync createWriteStream " +
		"truncateSync os.truncate Bun.write File.write File.binwrite IO.write file_put_contents writefile to_csv WriteAllText WriteAllLines WriteAllBytes AppendAllText"},
	{opens, "open openSync fopen File.new FileIO ZipFile"},
	{lists, "listdir scandir iterdir os.walk glob.glob rglob readdir readdirSync Dir.entries Dir.glob Dir.children"},
	{deletes, "unlink unlinkSync os.remove .remove rmdir removedirs File.delete File.Delete FileUtils.rm rm_f send2trash"},
	{deletesTree, "rmtree remove_tree rmSync rmdirSync fs.rm promises.rm .rm fs.remove removeSync Deno.remove emptyDirSync rimraf rimrafSync rm_rf rm_r " +
		"remove_dir remove_entry Directory.Delete"},
	{copies, "shutil.copy copy2 copyfile copyFile copyFileSync FileUtils.cp File.Copy"},
	{copiesTree, "copytree cpSync copySync cp_r"},
	{moves, "shutil.move os.rename os.replace renameSync fs.rename File.rename FileUtils.mv File.Move"},
	{changesDir, "chdir"},
	{runs, "system popen Popen subprocess.run subprocess.call sp.run check_call check_output getoutput getstatusoutput pty.spawn execvp execv " +
		"execSync execFile execFileSync spawn spawnSync child_process.exec cp.exec .exec shell_exec passthru os.execute"},
	{evaluates, "eval exec Function runInThisContext"},
	{downloads, "urlopen urlretrieve requests.get requests.post requests.put httpx.get httpx.post fetch https.get http.get axios.get axios.post DownloadString"},
	{decodes, "b64decode b32decode b85decode decodebytes unhexlify fromhex codecs.decode decompress atob Buffer.from base64_decode decode_base64 decode64 FromBase64String"},
	{joins, "Path PosixPath PurePath Pathname path.join File.join .join joinpath resolve absolute abspath realpath normpath str fspath"},
	{expands, "expanduser expandvars expand_path"},
	{givesParent, "dirname"},
	{givesHome, "home homedir"},
	{givesCwd, "getcwd cwd"},
	{givesVariable, "getenv environ.get env.get ENV.fetch"},
	{prints, "print pprint puts echo print_r var_dump console.log console.error console.dir console.table stdout.write"},
	{tests, "len bool Boolean keys hash startswith startsWith"},
}

var functions = sync.OnceValue(func() map[string]meaning {
	table := map[string]meaning{}
	for _, row := range functionNames {
		for name := range strings.FieldsSeq(row.names) {
			table[name] = row.meaning
		}
	}
	return table
})

// call acts on a call of owner.member, and returns its result. A row such as ".rm" stands for a
// function that is called bare, on a module or on the result of another call.
func (s *scanner) call(owner, member string, receiver value, args []value) value {
	meaning, qualified := functions()[owner+"."+member]
	if !qualified && receiver.module != "" {
		meaning, qualified = functions()["."+member]
	}
	if !qualified {
		meaning = functions()[member]
	}
	if member == "exec" && s.lexer.language == program.Python && owner == "" {
		meaning = evaluates
	}
	if member == "require" && len(args) == 1 {
		if !strings.HasSuffix(args[0].text, ".json") {
			return value{module: moduleName(args[0].text)}
		}
		meaning = reads
	}
	if member == "join" && receiver.text != "" { // a string's join
		return value{}
	}
	if (receiver.text != "" || receiver.file != "") && (meaning != givesHome && meaning != givesVariable) {
		args = slices.Insert(args, 0, receiver)
	}
	args = append(args, value{}, value{})
	s.perform(meaning, args[0], args[1], args)
	return s.result(meaning, member, args[:len(args)-2], args[0])
}

func (s *scanner) perform(meaning meaning, first, second value, args []value) {
	switch meaning {
	case reads:
		s.file(first, sdk.Read, false)
	case downloads:
		s.file(first, sdk.Read, false)
		s.passOn(args, func(file string) []string { return []string{"curl", "-T", file, first.orHole()} })
	case writes:
		s.file(first, sdk.Write, false)
	case opens:
		s.open(args)
	case lists:
		s.file(first, sdk.List, false)
	case deletes, deletesTree:
		s.file(first, sdk.Delete, meaning == deletesTree)
	case copies, copiesTree, moves:
		s.file(first, sdk.Read, meaning != copies)
		s.file(second, sdk.Write, meaning != copies)
		if meaning == moves {
			s.file(first, sdk.Delete, true)
		}
	case changesDir:
		if dir := disk.Join(s.context.Dir, first.orHole()); len(dir) <= maxValue {
			s.context.Dir = dir
		}
	case prints:
		s.passOn(args, func(file string) []string { return []string{"cat", file} })
		if printed := holesOf(args...).text; printed != "" {
			s.act(Action{Prints: printed})
		}
	case runs:
		s.run(args)
	case evaluates:
		if s.act(Action{Evaluates: holesOf(first).orHole()}); s.depth < maxNesting && len(s.actions) < maxValue {
			s.scan(first.text)
		}
	}
}

// passOn records the printing or sending of a file's contents as the command that does the same.
func (s *scanner) passOn(args []value, command func(file string) []string) {
	for _, arg := range args {
		if arg.file != "" && text.Known(arg.file) {
			s.act(Action{Argv: command(arg.file)})
		}
	}
}

func (s *scanner) result(meaning meaning, function string, args []value, first value) value {
	switch meaning {
	case downloads:
		return value{text: text.Output(text.Download)}
	case decodes:
		return value{text: text.Output(text.Decoder)}
	case reads, opens:
		if s.context.File != "" {
			return value{file: first.text}
		}
	case givesParent:
		if first.text != "" && text.Known(first.text) {
			return value{text: disk.Parent(disk.Clean(disk.Join(s.context.Dir, first.text)))}
		}
	case joins:
		if len(args) == 1 {
			return value{text: first.orHole(), file: first.file}
		}
		return join(args)
	case expands:
		for _, prefix := range []string{"~", "$HOME", "${HOME}"} {
			if rest, ok := strings.CutPrefix(first.text, prefix); ok {
				return value{text: s.environment("HOME").text + rest}
			}
		}
		return first
	case prints, tests:
		return value{}
	case givesHome:
		return s.environment("HOME")
	case givesCwd:
		return value{text: s.context.Dir}
	case givesVariable:
		return s.environment(first.text)
	}
	return s.derived(function, args...)
}

func join(parts []value) (joined value) {
	for _, part := range parts {
		if joined.text == "" || disk.HasDrive(part.text) {
			joined.text = part.orHole()
		} else if joined.text += "/" + part.orHole(); len(joined.text) > maxValue {
			return value{}
		}
	}
	return joined
}

// file acts on a path, or on each of a list of them.
func (s *scanner) file(path value, op sdk.Op, recursive bool) {
	for _, path := range append(path.items[:min(len(path.items), 64):min(len(path.items), 64)], path.text) {
		if path != "" && len(path) <= maxValue && !strings.Contains(path, "\n") && holesOf(value{text: path}).text != path {
			s.act(Action{Path: path, Op: op, Recursive: recursive})
		}
	}
}

// open reads open(path, mode), and Perl's open(HANDLE, "<path") and open(HANDLE, "<", path).
func (s *scanner) open(args []value) {
	path, mode := args[0], args[1].text
	if s.lexer.language == program.General && path.text == "" {
		name := strings.TrimLeft(mode, "<>+")
		if path, mode = (value{text: strings.TrimSpace(name)}), mode[:len(mode)-len(name)]; name == "" && len(args) > 2 {
			path = args[2]
		}
	}
	if len(mode) <= 4 && strings.ContainsAny(mode, "wax+>") {
		s.file(path, sdk.Write, false)
	} else {
		s.file(path, sdk.Read, false)
	}
}

func (s *scanner) run(args []value) {
	switch first, second := args[0], args[1]; {
	case len(first.items) > 0:
		s.act(Action{Argv: first.items})
	case first.text != "" && len(second.items) > 0:
		s.act(Action{Argv: append([]string{first.text}, second.items...)})
	case first.text != "" && second.text != "" && s.lexer.language == program.General && !strings.Contains(first.text, " "):
		var argv []string // system("rm", "-r", path)
		for _, arg := range args[:len(args)-2] {
			argv = append(argv, arg.orHole())
		}
		s.act(Action{Argv: argv})
	case first.text != "":
		s.act(Action{Shell: first.text})
	}
}
