package toolchain

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/stint/stint/internal/formats/symbols"
	"github.com/stint/stint/internal/measure/selection"
)

// AnswerCommand is the name under which libstint/core/ask.c starts stint, with a question and a file.
// The number is the version of the answers, since a program may outlive the stint that built its runtime.
const AnswerCommand = "stint-answer-1"

// commandLink is the file beside libstint at which it looks for stint.
const commandLink = "stint"

var questions = map[string]func(file string) (items []string, err error){
	"functions": functionItems,
	"selection": selectionItems,
}

// Answer writes fields that end in NUL: a problem with the file or "", the items, "" and "end".
func Answer(w io.Writer, question, file string) error {
	read := questions[question]
	if read == nil {
		return fmt.Errorf("libstint has no question %q", question)
	}
	problem := ""
	items, err := read(file)
	if err != nil {
		problem, items = err.Error(), nil
	}
	out := bufio.NewWriter(w)
	for _, field := range append(append([]string{problem}, items...), "", "end") {
		fmt.Fprint(out, strings.ReplaceAll(field, "\x00", " "), "\x00")
	}
	return out.Flush()
}

// functionItems gives each function's address in hexadecimal, a space, and its name as TAU writes it.
func functionItems(file string) (items []string, err error) {
	// The program is /proc/PID/exe, and its debug file may lie beside the real one.
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	}
	functions, err := symbols.List(file)
	for _, f := range functions {
		item := fmt.Sprintf("%x %s", f.Address, f.Function)
		if f.Home != "" {
			item += fmt.Sprintf(" [{%s} {%d,0}]", f.Home, f.FirstLine)
		}
		items = append(items, item)
	}
	return items, err
}

// selectionItems gives each pattern after the letter of its list.
func selectionItems(file string) (items []string, err error) {
	rules, err := selection.Read(file)
	if err != nil {
		return nil, err
	}
	for letter, list := range map[string][]selection.Pattern{
		"R": rules.Routines.Include, "r": rules.Routines.Exclude, "F": rules.Files.Include, "f": rules.Files.Exclude,
	} {
		for _, pattern := range list {
			items = append(items, letter+pattern.Text)
		}
	}
	return items, nil
}

// linkCommand lets the programs that load the runtime in a folder find this executable
// when `stint run` is not there. Where it cannot, they look on PATH.
func linkCommand(dir string) {
	link := filepath.Join(dir, commandLink)
	self, err := os.Executable()
	if linked, _ := filepath.EvalSymlinks(link); err != nil || linked == self {
		return
	}
	_ = replaceLink(link, self) // the cache may be another user's
}

func replaceLink(link, target string) error {
	temp := fmt.Sprintf("%s.%d", link, os.Getpid())
	if err := os.Symlink(target, temp); err != nil {
		return err
	}
	defer os.Remove(temp)
	return os.Rename(temp, link)
}
