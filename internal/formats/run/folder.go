package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/record/ledger"
)

const (
	extension = ".stint"
	// TraceFolder lies in the run folder. It has a file for each process that has traced more than its ledger holds.
	TraceFolder = "trace"
	// ClaimName is the file by which a run owns its folder.
	ClaimName = "run" + extension
)

// NodeFiles lists what the nodes have written into a folder.
func NodeFiles(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // whoever opens or writes the files reports the cause
	for _, entry := range entries {
		if name := entry.Name(); name != ClaimName && strings.HasSuffix(name, extension) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// FileName returns the name of the part's file in the run folder.
func (h *Header) FileName() string {
	if h.Job > 1 {
		return fmt.Sprintf("%s.job%d%s", h.Node, h.Job, extension)
	}
	return h.Node + extension
}

// WriteParts replaces a node's files, each at a stroke. Only one may call it at
// a time, so the draft of a writer that was killed is the next one's to reuse.
func WriteParts(folder string, parts []*Part, durable bool) error {
	for _, p := range parts {
		draft := filepath.Join(folder, "."+p.Node+".draft")
		if err := Create(draft, os.O_TRUNC, p, durable); err != nil {
			return err
		}
		if err := os.Rename(draft, filepath.Join(folder, p.FileName())); err != nil {
			return errors.Join(err, os.Remove(draft))
		}
	}
	return nil
}

// Create writes a whole file or leaves none. A durable one would survive the loss of this node.
func Create(path string, flag int, p *Part, durable bool) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o666)
	if err != nil {
		return err
	}
	if err = p.encode(file); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // the first error is the one to report
	}
	return err
}

// WriteNode writes the last files of a node from its ledgers, as its collector would.
func WriteNode(folder string, run Description, host string, ledgers []ledger.Image) error {
	processes := make([]Process, len(ledgers))
	for i, image := range ledgers {
		processes[i] = NewProcess(image)
	}
	return WriteParts(folder, SplitJobs(Header{Run: run, Node: host, Host: host, Final: true}, processes), false)
}

// ReadHeader reads a file without its ledgers.
func ReadHeader(path string) (Header, error) {
	p, err := decode(formats.NewFile(path), headerOnly)
	if err != nil {
		return Header{}, err
	}
	return p.Header, nil
}

// ReadPart reads a whole file.
func ReadPart(path string) (*Part, error) { return decode(formats.NewFile(path), whole) }
