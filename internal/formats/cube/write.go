package cube

import (
	"archive/tar"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

// Writer writes CUBE 4.
var Writer = formats.Writer{Name: "cube", Title: "CUBE 4, for Cube, Scalasca and Extra-P", Extension: ".cubex", Foreign: true, File: write}

// An export is a trial on its way into an archive. Cube needs a whole call tree;
// where the trial has none, each region is a call path of its own.
type export struct {
	trial   *trial.Trial
	view    trial.View // whose rows become call paths
	system  *cubemodel.System
	metrics []*outMetric
	dropped []string

	roots    []trial.ID
	children [][]trial.ID
	// wrapped says that one root is added above several, since pycubexr, and so
	// Extra-P, refuses a forest. It takes position 0 and id 0, and has no values.
	wrapped bool
}

func write(w io.Writer, t *trial.Trial, metrics []*trial.Metric) (dropped []string, err error) {
	e := &export{trial: t, system: cubemodel.NewSystem(t)}
	e.layOutTree()
	if err := e.chooseMetrics(metrics); err != nil {
		return nil, err
	}
	if len(e.metrics) == 0 || len(e.roots) == 0 {
		return nil, errors.New("a CUBE file needs a metric and a region, and the profile lacks them")
	}
	e.noteLosses()
	archive := tar.NewWriter(w)
	for _, m := range e.metrics {
		if err := e.writeValues(archive, m); err != nil {
			return nil, err
		}
	}
	if spec := t.Attachments[cubemodel.SpecName]; spec != nil {
		if err := addMember(archive, cubemodel.SpecName, spec, 0); err != nil {
			return nil, err
		}
	}
	if err := addMember(archive, anchorName, e.anchor(), 0); err != nil {
		return nil, err
	}
	return e.dropped, archive.Close()
}

func (e *export) layOutTree() {
	t := e.trial
	if t.Shape == trial.FullTree {
		e.view = trial.Tree
		e.children, e.roots = t.Children()
	} else {
		e.view, e.children = trial.Flat, make([][]trial.ID, t.Len(trial.Flat))
		for id := range trial.ID(len(e.children)) {
			e.roots = append(e.roots, id)
		}
	}
	// A forest from a CUBE file stays one, as formulas may know its ids.
	e.wrapped = len(e.roots) > 1 && (t.Metadata[own+"version"] == "" || t.Metadata[wrappedKey] != "")
}

// number returns the id or position of the nth call path.
func (e *export) number(n int) int {
	if e.wrapped {
		return n + 1
	}
	return n
}

func (e *export) regionOf(row trial.ID) trial.ID {
	if e.view == trial.Tree {
		return e.trial.Path(row).Region
	}
	return row
}

func (e *export) drop(sentence string) {
	if !slices.Contains(e.dropped, sentence) {
		e.dropped = append(e.dropped, sentence)
	}
}

// noteLosses covers what Cube has no place for at all.
func (e *export) noteLosses() {
	t := e.trial
	if t.Shape == trial.CutPaths {
		e.drop("call paths are left out, since the source has only parts of them: the regions are listed side by side")
	}
	if t.Len(trial.User) > 0 {
		e.drop("user events are left out")
	}
	if t.Stores(trial.Flat, trial.Subroutines, nil) || t.Stores(trial.Tree, trial.Subroutines, nil) {
		e.drop("counts of subroutine calls are left out")
	}
	if t.Incomplete {
		e.drop("the file does not say that the run is incomplete, nor where its threads stopped")
	}
	for id := range trial.ID(t.Len(trial.Flat)) {
		if r := t.Region(id); r.Phase || r.Module != "" && r.File != "" || !slices.Equal(r.Groups, groupsOf(cubemodel.ClassOf(r).Paradigm, r.File)) {
			e.drop("regions get a paradigm and a role in place of their groups, phases and libraries")
			break
		}
	}
	contexts := map[int]int{}
	for _, group := range e.system.Groups {
		if group.Thread.ID.Context != contexts[group.Rank] {
			e.drop("the processes of a rank are numbered anew from 0")
		}
		contexts[group.Rank]++
	}
}

// addMember starts a member, of which more bytes may follow.
func addMember(archive *tar.Writer, name string, start []byte, more int64) error {
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(start)) + more}); err != nil {
		return err
	}
	_, err := archive.Write(start)
	return err
}

// writeValues writes a sparse index, and a row for each call path that has a value.
func (e *export) writeValues(archive *tar.Writer, m *outMetric) error {
	if m.column == nil {
		return nil
	}
	rows, used := make([]trial.Row, len(e.system.Locations)), make([]bool, len(e.children))
	for i, location := range e.system.Locations {
		rows[i] = m.column.Row(location.Thread)
		for j, id := range rows[i].IDs {
			used[id] = used[id] || rows[i].Values[j] != 0
		}
	}
	var paths []trial.ID
	var positions []byte
	for position, id := range enumerate(e.roots, func(id trial.ID) []trial.ID { return e.children[id] }, m.inclusive) {
		if used[id] && e.trial.Region(e.regionOf(id)).Repeats && m.uniqueName != "visits" {
			e.drop("the values of regions that repeat part of another's are left out, since Cube would count them twice")
		} else if used[id] {
			paths, positions = append(paths, id), littleEndian.AppendUint32(positions, uint32(e.number(position)))
		}
	}
	if len(paths) == 0 {
		return nil
	}
	index := append(littleEndian.AppendUint32([]byte(indexMagic), 1), 0, 0, sparseIndex)
	index = append(littleEndian.AppendUint32(index, uint32(len(paths))), positions...)
	stem := memberStem(m.id, m.ghost)
	if err := addMember(archive, stem+".index", index, 0); err != nil {
		return err
	}
	if err := addMember(archive, stem+".data", []byte(plainMagic), 8*int64(len(paths))*int64(len(rows))); err != nil {
		return err
	}
	return writeRows(archive, paths, rows, m.dtype == countType)
}

// writeRows turns the threads' rows into those of call paths, a tile at a time.
func writeRows(w io.Writer, paths []trial.ID, threads []trial.Row, counts bool) error {
	tile := make([]byte, 8*tileRows*len(threads))
	for batch := range slices.Chunk(paths, tileRows) {
		for column, thread := range threads {
			for row, id := range batch {
				value, _ := thread.At(id)
				bits := math.Float64bits(value)
				if counts {
					bits = uint64(value)
				}
				littleEndian.PutUint64(tile[8*(row*len(threads)+column):], bits)
			}
		}
		if _, err := w.Write(tile[:8*len(batch)*len(threads)]); err != nil {
			return err
		}
	}
	return nil
}
