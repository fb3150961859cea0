// Package classic runs wiring scripts over classic C++ components: shared
// libraries, listed in .cca files, which a small C++ process loads.
package classic

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/stint/stint/internal/component/wiring"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/measure/toolchain"
)

// builtIn is the class that the host has without a library.
const builtIn = "TauMeasurement"

// Run runs the script in a file. The streams are the components'.
func Run(ctx context.Context, path string, stdin io.Reader, stdout, stderr io.Writer) error {
	script, err := readScript(path)
	if err != nil {
		return err
	}
	core, err := toolchain.BuildCore(ctx, stderr)
	if err != nil {
		return err
	}
	program, err := core.BuildComponentHost(ctx, stderr)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	running, err := start(cmd)
	if err != nil {
		return err
	}
	err = script.Run(&host{process: running, catalog: catalog{classes: map[string]class{}}, loaded: map[string]bool{builtIn: true}})
	switch ended := running.stop(); {
	case err != nil && !errors.Is(err, errExited):
		return err
	case ended != nil:
		return fmt.Errorf("%s: the components' process ended as they were shut down: %w; setServices must accept null", path, ended)
	}
	return nil
}

func readScript(path string) (*wiring.Script, error) {
	text, err := formats.NewFile(path).OpenText()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	return wiring.Parse(path, text)
}

// host is a [wiring.Host].
type host struct {
	*process
	catalog
	loaded map[string]bool
}

func (h *host) AppendPath(dir string) error { return h.appendPath(dir) }

func (h *host) Load(name string) error {
	if h.loaded[name] {
		return nil
	}
	c, err := h.find(name)
	if err != nil {
		return err
	}
	if _, err := h.call("load", name, c.library, c.factory); err != nil {
		return fmt.Errorf("cannot load %s, as %s lists it: %w", name, c.listedAt, err)
	}
	h.loaded[name] = true
	return nil
}

func (h *host) Create(class, instance string) error {
	if _, err := h.call("create", class, instance); err != nil {
		return fmt.Errorf("cannot create a %s: %w", class, err)
	}
	return nil
}

func (h *host) Ports(instance string) (uses, provides map[string]string, err error) {
	fields, err := h.call("ports", instance)
	types := map[string]map[string]string{"uses": {}, "provides": {}}
	for port := range slices.Chunk(fields, 3) {
		types[port[0]][port[1]] = port[2]
	}
	return types["uses"], types["provides"], err
}

func (h *host) Connect(user, provider wiring.End) error {
	if dotted(user.Type) != dotted(provider.Type) {
		return wiring.ErrWrongType
	}
	_, err := h.call("connect", user.Instance, user.Port, provider.Instance, provider.Port)
	return err
}

// dotted undoes the difference between a.b.Port and ::a::b::Port. Components spell types both ways.
func dotted(portType string) string {
	return strings.TrimPrefix(strings.ReplaceAll(portType, "::", "."), ".")
}

func (h *host) Go(port wiring.End) error {
	_, err := h.call("go", port.Instance, port.Port)
	return err
}
