package effects

import (
	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/lang/bash"
	"github.com/elfhost/elfhost/internal/effects/lang/cmd"
	"github.com/elfhost/elfhost/internal/effects/lang/inline"
	"github.com/elfhost/elfhost/internal/effects/lang/powershell"
	"github.com/elfhost/elfhost/internal/effects/program"
)

// languages holds a reader for each language that a row of the program table can name.
var languages = map[program.Language]func(*command.Evaluator) command.Language{
	program.Bash:       bash.New,
	program.PowerShell: powershell.New,
	program.Cmd:        cmd.New,
	program.Python:     inline.New,
	program.JavaScript: inline.New,
	program.General:    inline.New,
	program.Awk:        inline.New,
	program.Sed:        inline.New,
	program.SQL:        inline.New,
}
