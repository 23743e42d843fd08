package task_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/elfhost/elfhost/internal/effects/task"
)

// planted are the files beside each makefile.
var planted = []string{"a.c", "", "b.c", "", "src/x.c", "", "mk/one.mk", "ONE = $(lastword $(MAKEFILE_LIST))\nHERE := $(ONE)\n"}

// makefiles only echo, and depend on nothing unknown. A ">" that starts a line is a tab.
var makefiles = []struct{ args, text, want string }{
	{"", ".PHONY: z\nall: b a\n>@echo $@ $< $^\na b: c\n>-@ echo $@\nc: ; echo c # kept\nz:\n>echo z", "echo c # kept\necho b\necho a\necho all b b a"},
	{"", "A = $(B)\nB := 1\nC := $(A)\nB := 2\nD ?= x\nD ?= y\nD += $(B)\nE ::= e\nE += $(B)\nB = 3\nall:\n>echo $A $(C) ${D} $(E) $$x", "echo 3 1 x 3 e 2 $x"},
	{"A=1 B=2", "A = x\noverride B += y\nall:\n>echo $(A) $(B) $(HOME) $(origin A) $(origin HOME) $(RM)", "echo 1 2 y /home/dev command line environment rm -f"},
	{"", "A = a \\\n   b# c \\\n d\nB = \\#x\nall:\n>echo $(A) $(B) \\\n>  y\n\n# gap\n>echo z", "echo a b #x \\\n  y\necho z"},
	{"", "A = 1\nall:\nifeq ($(A),2)\n>echo 2\nelse ifneq \"$(A)\" '3'\n  ifdef A\n>echo 1\n  endif\nelse\n>echo 3\nendif\n>echo end", "echo 1\necho end"},
	{"", "include mk/*.mk\n-include none.mk\nall:\n>echo $(HERE) $(wildcard *.c none)", "echo mk/one.mk a.c b.c"},
	{"", "define T\n$(1): $(2)\n>@echo $$@ $(2)\n>echo again $(1)\nendef\nall: p\n$(foreach n,p,$(eval $(call T,$n,q)))\nq:;", "echo p q\necho again p"},
	{"", "define TWO\n@echo 1\necho 2\nendef\nifeq (a,b)\ndefine X\nendif\nendef\nendif\nall:\n>$(TWO)", "echo 1\necho 2"},
	{"", "all: a.o out/x.o\n%.o: %.cpp\n>echo cpp\n%.o: %.c | d\n>echo $< $@ $* $|\nout/%.o: src/%.c\n>echo $(<F) $(@D)\nd:;", "echo a.c a.o a d\necho x.c out"},
	{"a.z", "%.z: %.y\n>echo $@\n%.y: %.c\n>echo $@\n.SECONDARY:", "echo a.y\necho a.z"},
	{"b.o a.o", "a.o b.o: %.o: %.c\n>echo $* $^", "echo b b.c\necho a a.c"},
	{"a.o", ".c.o:\n>echo $<", "echo a.c"},
	{"x", "x::\n>echo 1\nx::\n>echo 2", "echo 1\necho 2"},
	{"x", "x: a\n>echo old\nx: b\n>echo $^\na b:;", "echo b a"},
	{"", "A = 0\nx: A += 1\nx: y\n>echo x $(A)\ny:\n>echo y $(A) $(B)\n%: B := 2\n.DEFAULT_GOAL := x", "echo y 0 1 2\necho x 0 1"},
	{"go", "%:\n>echo any $@", "echo any go"},
	{"go", ".DEFAULT:\n>echo default $@", "echo default go"},
	{"", ".ONESHELL:\nall:\n>@echo 1\n>@echo 2", "echo 1\necho 2"},
	{"", ".RECIPEPREFIX = ~\nall:\n~echo 1", "echo 1"},
	{"", ".SECONDEXPANSION:\nx_deps = y\nx: $$($$@_deps)\ny:\n>echo y", "echo y"},
	{"", "L = b.c a.c d/e.h b.c\nall:\n>echo $(L:.c=.o) $(L:%.h=x/%) $(sort $L) $(filter-out %.c,$L) $(words $L) $(word 2,$L) $(wordlist 2,3,$L)",
		"echo b.o a.o d/e.h b.o b.c a.c x/d/e b.c a.c b.c d/e.h d/e.h 4 a.c a.c d/e.h"},
	{"", "P = d/e.h f\nall:\n>echo $(dir $P) $(notdir $P) $(suffix $P) $(basename $P) $(addprefix -,$P) $(join a b c,1 2) $(subst /,:,$P) $(strip  a   b )",
		"echo d/ ./ e.h f .h d/e f -d/e.h -f a1 b2 c d:e.h f a b"},
	{"", "E =\nrev = $(if $1,$(call rev,$(wordlist 2,9,$1))$(firstword $1))\nall:\n>echo $(call rev,a b c) $(or $E,x) $(and a,b) $(findstring a,ba) $(flavor E) $(if $E,1,2,3)",
		"echo cba x b a recursive 2,3"},
}

func tabs(text string) string { return strings.ReplaceAll(text, "\n>", "\n\t") }

func code(plan Plan) string {
	for i := range plan.Steps {
		plan.Steps[i].Env = nil
	}
	return summary(plan)
}

func TestMake(t *testing.T) {
	for _, test := range makefiles {
		for _, text := range []string{tabs(test.text), "\ufeff" + strings.ReplaceAll(tabs(test.text), "\n", "\r\n")} {
			plan := project(append(planted, "Makefile", text)...).Make(MakeCall{Args: strings.Fields(test.args)})
			if got := code(plan); got != test.want {
				t.Errorf("%q\n got %q\nwant %q", text, got, test.want)
			}
		}
	}
}

func TestMakefilesAgreeWithGNUMake(t *testing.T) {
	if version, _ := exec.Command("make", "--version").Output(); !strings.HasPrefix(string(version), "GNU Make 4") {
		t.Skip("GNU make 4 is not installed")
	}
	dir := t.TempDir()
	for _, test := range makefiles {
		for pair := range slices.Chunk(append(planted, "Makefile", tabs(test.text)+"\n"), 2) {
			name := filepath.Join(dir, pair[0])
			if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, []byte(pair[1]), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		run := exec.Command("make", append([]string{"-n"}, strings.Fields(test.args)...)...)
		run.Dir, run.Env = dir, []string{"HOME=/home/dev"}
		if output, err := run.Output(); err != nil || strings.TrimSpace(string(output)) != test.want {
			t.Errorf("%q\nmake printed %q (%v)\n        want %q", test.text, output, err, test.want)
		}
	}
}

func TestMakeUnknowns(t *testing.T) {
	for _, test := range [][2]string{
		{"all:\n>rm -rf $(OUT)/x '$(OUT)' $(a-b)", `rm -rf ${OUT}/x ''"${OUT}"''`},
		{"V := $(shell git describe)\nW != date\nL = $(shell unused)\nall:\n>echo $(V) $(W)", "git describe\ndate\necho $(git describe) $(date)"},
		{"R := $(shell pwd)\nall:\n>cd /tmp && rm $(R)/x", "pwd\ncd /tmp && rm /p/x"},
		{"C := $(shell ls)\nall:\n>rm $(C:.c=.o) $(dir $C) $(subst a,b,$C)", "ls\nrm ${UNKNOWN}.o ${UNKNOWN} ${UNKNOWN}"},
		{"ifeq ($(OS),Windows_NT)\nX = del\nelse\nX = rm\nendif\nall:\n>$(X) a", "rm a\ndel a"},
		{"X = echo\nY = a\nifdef A\nX = rm\nendif\nifdef B\nY = b\nendif\nall:\n>$X $Y", "echo a\nrm a\necho b\nrm b"},
		{"ifdef A\nX = 1\nendif\nall:\nifndef A\n>echo $(if $(A),never,no)\nendif", "echo no"},
		{"all:\n>echo $(if $(filter prod%,$(ENV)),live,test) $(if $(filter %.c,$(D)/a.h),never)", "echo test \necho live "},
		{"X_a = 1\nX_b = 2\nall:\n>echo $(X_$(shell u))", "u\necho ${UNKNOWN}\necho 1\necho 2"},
		{"all: $(BIN)/t\n$(BIN)/t:\n>rm $@", "rm ${BIN}/t"},
		{"all:\n>$(Q)rm a\n>$(SUDO) rm b", "rm a\n${SUDO} rm b\nrm b"},
		{"export A = 1\nB = $(U)/x\nexport B\nHOME = h\nC = 3\nall:\n>echo", `[A=1] [HOME=h] export B=''"${U}"'/x'; echo`},
		{"SHELL = python3\nall:\n>print(1)", "python3 -c 'print(1)'"},
		{"SHELL := /usr/bin/env bash\nall:\n>$(file >out,x)ls", "printf '%s\\n' 'x' > 'out'\nls"},
		{"-include gen.mk\nall:\ngen.mk:\n>generate", "generate"},
		{"O := $(shell ls)\n-include $(O:.c=.d)\nall:", "ls"},
		{"include none.mk\nall:", "?"},
		{"include $(shell where)\nall:", "where\n?"},
		{"$(eval $(shell gen))\nall:", "gen\n?"},
		{"all:\n    spaces", "?"},
		{"load a.so\nall:", "?"},
		{"A = $(A) x\nall: all\n>echo $A", "echo ${A} x"},
		{"", "not found"},
	} {
		plan := project("Makefile", tabs(test[0])).Make(MakeCall{})
		if got := strings.TrimRight(summary(plan), " "); got != strings.TrimRight(test[1], " ") {
			t.Errorf("%q\n got %q\nwant %q", test[0], got, test[1])
		}
	}
}

func TestMakeCall(t *testing.T) {
	p := project("Makefile", tabs("A = file\nHOME = x\nB := $(shell b)\nall:\n>echo $(A) $(HOME)\n>+forced\n>$(MAKE) -C sub\n%.o: %.c\n>cc $<"), "other.mk", "x:;y")
	plan := p.Make(MakeCall{Args: []string{"A=a b"}, EnvOverrides: true, DryRun: true})
	expect(t, plan, "b\n[A=a b] [MAKEFLAGS=ne A=a\\ b] forced\n[A=a b] [MAKEFLAGS=ne A=a\\ b] make -C sub")
	if step := plan.Steps[2]; step.Dir != "/p" || step.File != "/p/Makefile" || step.Line != 7 || plan.Steps[0].Line != 3 {
		t.Errorf("wrong places: %+v", plan.Steps)
	}
	inner := p
	inner.Env = map[string]string{"HOME": "/h", "MAKEFLAGS": `e A=a\ b`}
	if got := code(inner.Make(MakeCall{})); got != "b\necho a b /h\nforced\nmake -C sub" {
		t.Errorf("an inner make got %q", got)
	}
	expect(t, p.Make(MakeCall{Files: []string{"other.mk"}}), "y")
	expect(t, p.Make(MakeCall{Files: []string{"none.mk"}}), "?\nnot found")
	expect(t, p.Make(MakeCall{Args: []string{"a.o"}}), "b\nnot found")
	expect(t, p.Make(MakeCall{Args: []string{hole}, Files: []string{"other.mk"}}), "y\n?")
	p.Glob = nil
	expect(t, p.Make(MakeCall{Args: []string{"a.o"}}), "b\n[HOME=x] cc a.c")
	expect(t, p.Make(MakeCall{Evals: []string{"z:;rm $(wildcard *.o)"}, Files: []string{"other.mk"}}), "rm *.o")
}

func TestHostileMakefilesEnd(t *testing.T) {
	for _, text := range []string{
		"include Makefile",
		"f = $(call f)$(call f)\n$(call f)",
		"A := xx\n" + strings.Repeat("A := $A$A\n", 100),
		"A := x x\n" + strings.Repeat("A := $(foreach a,$A,$A)\n", 9),
		"A := x\n" + strings.Repeat("A := $(shell $A$A)\n", 100),
		"A := xx\n" + strings.Repeat("A := $(subst x,$A,$A)\n", 9),
		strings.Repeat("$(", 100_000) + strings.Repeat(")", 100_000),
		"X = $(eval $(value X))\n$(X)",
	} {
		if plan := project("Makefile", text).Make(MakeCall{}); len(plan.Problems) == 0 {
			t.Errorf("%.40q: no problem was reported", text)
		}
	}
}

func FuzzMake(f *testing.F) {
	for _, test := range makefiles {
		f.Add(tabs(test.text), test.args)
	}
	f.Add("ifdef A\nexport B := $(shell x $(C))\nendif\n$(B:a=b): $(word 2,$B)\n\t'$(file <$@)'", "")
	f.Fuzz(func(t *testing.T, text, args string) {
		plan := project(append(planted, "Makefile", text)...).Make(MakeCall{Args: strings.Fields(args)})
		for _, step := range plan.Steps {
			if strings.TrimSpace(step.Code) == "" || step.Dir != "/p" || strings.ContainsFunc(step.Code, func(char rune) bool { return char>>16 == 0xC && char <= 0xCFFFD }) {
				t.Errorf("malformed: %+v", step)
			}
		}
	})
}
