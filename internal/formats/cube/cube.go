// Package cube reads CUBE 4 archives (.cubex) and CUBE 3 documents (.cube), and
// writes CUBE 4.
//
// Package cubemodel says where a trial keeps what it has no field for. Derived
// metrics get their formulas here, and their values from package cubepl.
package cube

import (
	"io"

	"golang.org/x/text/runes"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

// Reader reads CUBE 4 and 3.
var Reader = formats.Reader{
	Name:  "cube",
	Title: "Score-P and Scalasca: CUBE 4 (.cubex) and CUBE 3 (.cube)",
	Sniff: func(file *formats.File) bool { return isArchive(file.Head()) || file.XMLRoot() == "cube" },
	Read:  read,
}

const (
	anchorName = "anchor.xml"
	specName   = cubemodel.SpecName
	own        = cubemodel.Own

	// wrappedKey is the <attr> by which the writer says that it added the root wrapperName.
	wrappedKey  = "stint.added_root"
	wrapperName = "(whole run)"
)

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	file, err := formats.Only(files)
	if err != nil {
		return nil, err
	}
	if file.XMLRoot() == "cube" && !isArchive(file.Head()) {
		return readDocument(file)
	}
	return readArchive(file)
}

// readDocument reads CUBE 3, whose values follow the definitions.
func readDocument(file *formats.File) (*trial.Trial, error) {
	r := newReport()
	if err := file.ReadXML(r.readCube); err != nil {
		return nil, err
	}
	if !r.hasSeverity {
		return nil, file.Errorf("the file has definitions but no <severity>; open the .cubex that holds it")
	}
	r.addMetrics(func(m *metric) (*matrix, error) { return m.severity, nil })
	return r.trial, nil
}

func readArchive(file *formats.File) (*trial.Trial, error) {
	archive, err := openArchive(file)
	if err != nil {
		return nil, err
	}
	anchor, err := archive.anchor()
	if err != nil {
		return nil, err
	}
	r := newReport()
	// Writers declare UTF-8, but copy the bytes of names as they find them.
	if err := anchor.ReadXMLThrough(runes.ReplaceIllFormed(), r.readCube); err != nil {
		return nil, err
	}
	if archive.damage != nil {
		r.trial.Incomplete = true
		r.trial.Warn("%v; metrics stored after it are missing", archive.damage)
	}
	if spec := archive.members[specName]; spec != nil && spec.Size() > maxSpec {
		r.trial.Warn("%v", file.Errorf("%s is over the limit of %d MiB, and is left out", specName, maxSpec>>20))
	} else if spec != nil {
		content, err := io.ReadAll(spec)
		if err != nil {
			return nil, file.Errorf("%s: %w", specName, err)
		}
		r.trial.Attachments = map[string][]byte{specName: content}
	}
	r.addMetrics(func(m *metric) (*matrix, error) { return r.readMatrix(archive, m) })
	return r.trial, nil
}
