// Package api_test holds stint to what it has promised: the names recorded in this folder.
package api_test

import (
	"bytes"
	"debug/elf"
	"flag"
	"fmt"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/stint/stint/internal/cli"
	"github.com/stint/stint/internal/measure/toolchain"
	"github.com/stint/stint/internal/testenv/mpitest"
)

const module = "github.com/stint/stint"

var update = flag.Bool("update", false, "add what is new to the records")

// compare fails for a line that is gone, which -update does not fix, and for one that is not yet recorded.
func compare(t *testing.T, record string, offered []string) {
	t.Helper()
	text, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(offered, line) {
			t.Errorf("users rely on this, and it is gone: %s", line)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, offered))))
	if *update {
		if err := os.WriteFile(record, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range all {
		if !slices.Contains(promised, line) {
			t.Errorf("this is new; to promise it for good, run go test ./api -update: %s", line)
		}
	}
}

func TestGo(t *testing.T) {
	public, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: ".."}, ".", "./analysis", "./cca", "./cubepl", "./format", "./trial")
	if err != nil || packages.PrintErrors(public) > 0 {
		t.Fatalf("the packages do not load: %v", err)
	}
	var offered []string
	for _, p := range public {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				offered = append(offered, describe(object)...)
			}
		}
	}
	compare(t, "go.txt", offered)
}

// describe gives each field and method a line of its own, since adding one breaks nothing.
func describe(object types.Object) []string {
	short := (*types.Package).Name
	lines := []string{types.ObjectString(object, short)}
	named, isNamed := types.Unalias(object.Type()).(*types.Named)
	if _, isType := object.(*types.TypeName); !isType || !isNamed {
		return lines
	}
	if fields, isStruct := named.Underlying().(*types.Struct); isStruct {
		name := object.Pkg().Name() + "." + object.Name()
		lines[0] = "type " + name + " struct"
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s", name, field.Name(), types.TypeString(field.Type(), short), fields.Tag(i))))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			lines = append(lines, types.ObjectString(method, short))
		}
	}
	return lines
}

func TestC(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("libstint needs Linux")
	}
	mpitest.Need(t, "cc")
	mpitest.ShareCache()
	core, err := toolchain.BuildCore(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	library, err := elf.Open(filepath.Join(string(core), "libstint.so"))
	if err != nil {
		t.Fatal(err)
	}
	defer library.Close()
	symbols, err := library.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	public := regexp.MustCompile(`(?i)^(stint|pshmem|tau|__cyg_profile)_|perfometer`)
	var offered []string
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF && public.MatchString(symbol.Name) && !strings.HasPrefix(symbol.Name, "stint_rt_") {
			offered = append(offered, symbol.Name)
		}
	}
	compare(t, "c.txt", offered)
}

func TestCommandLine(t *testing.T) { compare(t, "flags.txt", commandLines(t, "stint")) }

var (
	helpedCommand = regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z]`)
	helpedFlag    = regexp.MustCompile(`(?m)^ {2,6}(-[\w?]\b|-\?)?(?:, )?(--[\w-]+)?`)
)

// commandLines lists what a command's help offers, and what its subcommands' does.
func commandLines(t *testing.T, command string) []string {
	t.Helper()
	var help bytes.Buffer
	if status := cli.Run(t.Context(), append(strings.Fields(command)[1:], "--help"), nil, &help, &help); status != 0 {
		t.Fatalf("%s --help: %s", command, &help)
	}
	lines := []string{command}
	for _, match := range helpedFlag.FindAllStringSubmatch(help.String(), -1) {
		for _, name := range match[1:] {
			if name != "" && name != "--help" {
				lines = append(lines, command+" "+name)
			}
		}
	}
	_, subcommands, _ := strings.Cut(help.String(), "Available Commands:")
	for _, match := range helpedCommand.FindAllStringSubmatch(subcommands, -1) {
		if match[1] != "help" {
			lines = append(lines, commandLines(t, command+" "+match[1])...)
		}
	}
	return lines
}
