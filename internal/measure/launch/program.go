package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A StartError says that the command could not be started.
type StartError struct {
	program string
	cause   error
}

func (e *StartError) Error() string {
	if errors.Is(e.cause, exec.ErrNotFound) {
		if _, err := os.Stat(e.program); err == nil {
			return fmt.Sprintf("%s: command not found; did you mean ./%[1]s?", e.program)
		}
		return e.program + ": command not found"
	}
	return fmt.Sprintf("%s: %v", e.program, rootCause(e.cause))
}

// Status returns what a shell would exit with.
func (e *StartError) Status() int {
	if errors.Is(e.cause, exec.ErrNotFound) || errors.Is(e.cause, fs.ErrNotExist) {
		return 127
	}
	return 126
}

// rootCause drops the name of the system call and its path.
func rootCause(err error) error {
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	var execErr *exec.Error
	switch {
	case errors.As(err, &pathErr):
		return pathErr.Err
	case errors.As(err, &linkErr):
		return linkErr.Err
	case errors.As(err, &execErr):
		return execErr.Err
	}
	return err
}

// findProgram finds a program that is to start in dir, or here if that is empty.
// Launchers, unlike shells, also look for a bare name in that folder.
func findProgram(name, dir string, likeLauncher bool) (string, error) {
	local := name
	if !filepath.IsAbs(name) {
		// Not filepath.Join, which would clean "link/../app" into another file.
		local = strings.TrimSuffix(dir, "/") + "/" + name
		if dir == "" {
			local = "./" + name
		}
	}
	candidates := []string{name}
	switch bare := !strings.Contains(name, "/"); {
	case bare && likeLauncher:
		candidates = append(candidates, local)
	case !bare && dir != "":
		candidates = []string{local}
	}
	var firstErr error
	for _, candidate := range candidates {
		switch path, err := exec.LookPath(candidate); {
		case errors.Is(err, exec.ErrDot): // the user's PATH asks for it, and a shell would comply
			return "./" + path, nil
		case err == nil:
			return path, nil
		case firstErr == nil:
			firstErr = err
		}
	}
	return "", &StartError{name, firstErr}
}

// isText tells a script without #! from a program for another machine.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 128)
	n, _ := file.Read(head) // an empty script is a script
	return !slices.Contains(head[:n], 0)
}
