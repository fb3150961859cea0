package cxxproxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/libstint"
)

// clang checks source text against the user's headers and stint's.
type clang struct {
	command []string
	headers string // a temporary copy of stint's
}

func newClang(flags []string) (*clang, error) {
	command := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("STINT_CLANG")), "clang++"))
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, fmt.Errorf("reading a C++ header takes clang: %w; install it, or name it in STINT_CLANG", err)
	}
	headers, err := os.MkdirTemp("", "stint-headers-")
	if err != nil {
		return nil, err
	}
	c := &clang{headers: headers, command: slices.Concat(command, []string{"-std=gnu++17"}, flags, []string{
		"-I.", "-I" + headers, "-fsyntax-only", "-w", "-fno-caret-diagnostics", "-fno-color-diagnostics", "-ferror-limit=0", "-x", "c++", "-",
	})}
	include, _ := fs.Sub(libstint.Source, "include") // only a bad name fails
	if err := os.CopyFS(headers, include); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *clang) close() { os.RemoveAll(c.headers) }

// A diagnostic is one of clang's errors.
type diagnostic struct {
	file    string
	line    int
	message string
}

var errorLine = lazyregexp.New(`(?m)^(.+?):(\d+):\d+: (?:fatal )?error: (.*)$`)

// check returns the errors in a text. If read is not nil, it gets clang's output as that comes.
func (c *clang) check(ctx context.Context, source string, read func(io.Reader) error, flags ...string) ([]diagnostic, error) {
	cmd := exec.CommandContext(ctx, c.command[0], slices.Concat(c.command[1:], flags)...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(source), &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	var readErr error
	if read != nil {
		readErr = read(stdout)
	}
	_, drainErr := io.Copy(io.Discard, stdout)
	exit := cmd.Wait()

	var found []diagnostic
	for _, match := range errorLine.FindAllStringSubmatch(stderr.String(), -1) {
		line, _ := strconv.Atoi(match[2])
		found = append(found, diagnostic{filepath.Clean(match[1]), line, strings.TrimSuffix(match[3], ":")})
	}
	if exit != nil && found == nil {
		return nil, fmt.Errorf("%s failed (%w): %.1000s", c.command[0], exit, bytes.TrimSpace(stderr.Bytes()))
	}
	return found, errors.Join(readErr, drainErr)
}

func (d diagnostic) String() string { return fmt.Sprintf("%s:%d: %s", d.file, d.line, d.message) }
