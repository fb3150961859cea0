// Package hpctoolkit reads the databases that hpcprof writes: meta.db with
// profile.db, or experiment.xml with or without metric-db files.
//
// A region is a procedure frame, called or inlined. Loops, lines and call sites
// are folded into the frame around them, and frames with one path of names are added.
package hpctoolkit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader takes a database's folder or any of its main files.
var Reader = formats.Reader{
	Name:  "hpctoolkit",
	Title: "HPCToolkit databases: meta.db or experiment.xml",
	Sniff: func(file *formats.File) bool { return kindOf(file) != unknown },
	Runs:  formats.OneRun,
	Read:  read,
}

type kind int

const (
	unknown kind = iota
	metaDB
	profileDB
	otherDB // cct.db repeats profile.db, and trace.db has no values
	experimentXML
	metricDB
	measurement
)

var magics = map[string]kind{
	"HPCTOOLKITmeta": metaDB, "HPCTOOLKITprof": profileDB, "HPCTOOLKITctxt": otherDB, "HPCTOOLKITtrce": otherDB,
	"HPCPROF-metric": metricDB, "HPCRUN-profile": measurement,
}

const magicSize = 14

func kindOf(file *formats.File) kind {
	if k, ok := magics[string(file.WithHead(make([]byte, magicSize)).Head())]; ok {
		return k
	}
	if root := file.XMLRoot(); root == "HPCToolkitExperiment" || root == "CSPROFILE" {
		return experimentXML
	}
	return unknown
}

// A database is files by their kind. Those that the user did not name are looked for beside the first.
type database struct {
	named  map[kind][]*formats.File
	beside map[kind][]*formats.File
	first  *formats.File
}

func (d *database) files(k kind) []*formats.File {
	if len(d.named[k]) > 0 {
		return d.named[k]
	}
	if d.beside == nil {
		d.beside = byKind(siblings(d.first))
	}
	return d.beside[k]
}

func byKind(files []*formats.File) map[kind][]*formats.File {
	sorted := map[kind][]*formats.File{}
	for _, file := range files {
		k := kindOf(file)
		if k == unknown && strings.HasSuffix(file.Name(), ".metric-db") { // too damaged to tell, but not to be missed
			k = metricDB
		}
		sorted[k] = append(sorted[k], file)
	}
	return sorted
}

func siblings(file *formats.File) (files []*formats.File) {
	if _, err := os.Stat(file.Path); err != nil { // standard input has none
		return nil
	}
	folder := filepath.Dir(file.Path)
	entries, _ := os.ReadDir(folder) // whoever needs a file says that it is missing
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && entry.Name()[0] != '.' {
			files = append(files, formats.NewFile(path))
		}
	}
	return files
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	t, err := readDatabase(files)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(t.Metrics(), func(metric *trial.Metric) bool { return !metric.Hidden }) {
		t.Warn("%s: the database holds no samples; measure a longer run, or sample more often", files[0].Path)
		for _, metric := range t.Metrics() {
			metric.Hidden = false
		}
	}
	chooseMain(t)
	return t, nil
}

func readDatabase(files []*formats.File) (*trial.Trial, error) {
	d := &database{named: byKind(files), first: files[0]}
	has := func(kinds ...kind) bool {
		return slices.ContainsFunc(kinds, func(k kind) bool { return len(d.named[k]) > 0 })
	}
	switch {
	case len(d.named[metaDB]) > 1 || len(d.named[experimentXML]) > 1:
		return nil, files[0].Errorf("the files are of several databases; open one at a time")
	case has(metaDB, profileDB, otherDB):
		if len(d.files(metaDB)) == 0 || len(d.files(profileDB)) == 0 {
			return nil, files[0].Errorf("a database needs both meta.db and profile.db, and one is missing or damaged")
		}
		return readSparse(d.files(metaDB)[0], d.files(profileDB)[0])
	case has(experimentXML, metricDB):
		if len(d.files(experimentXML)) == 0 {
			return nil, files[0].Errorf("its database's experiment.xml is missing or damaged")
		}
		return readExperiment(d.files(experimentXML)[0], d.files(metricDB))
	case has(measurement):
		return nil, files[0].Errorf("these are raw measurements; run hpcprof on their folder, and open the database that it writes")
	}
	return nil, files[0].Errorf("not a file of an HPCToolkit database")
}

// A column takes one metric's inclusive or exclusive values, as the file has them.
type column struct {
	*trial.Column
	metric  *trial.Metric
	divisor float64
}

var (
	unitSuffix = lazyregexp.New(`\((\w+)\)$`)
	// mainNames are tried in order. GPUOP is the sum of the other GPU times.
	mainNames = []*lazyregexp.Regexp{lazyregexp.New(`^(CPUTIME|REALTIME|WALLCLOCK)\b`), lazyregexp.New(`^GPUOP\b`)}
)

// newColumn hides its metric until it has a value: a GPU database declares dozens that have none.
func newColumn(t *trial.Trial, name string, kind trial.Kind) *column {
	metric, divisor := trial.Metric{Name: name, Hidden: true}, 1.0
	if match := unitSuffix.FindStringSubmatch(name); match != nil && match[1] == "B" {
		metric.Unit = trial.Bytes
	} else if match != nil && formats.PerSecond[match[1]] != 0 {
		metric.Unit, divisor = trial.Seconds, formats.PerSecond[match[1]]
	}
	c := &column{metric: t.AddMetric(metric), divisor: divisor}
	c.Column = t.Store(trial.Tree, kind, c.metric)
	c.Zeros = true
	return c
}

func (c *column) add(th *trial.Thread, path trial.ID, value float64) {
	if value != 0 {
		c.metric.Hidden = false
		c.Add(th, path, value/c.divisor)
	}
}

// chooseMain passes over a clock that was asked for but never ticked.
func chooseMain(t *trial.Trial) {
	for _, name := range mainNames {
		for _, metric := range t.Metrics() {
			if !metric.Hidden && metric.Unit == trial.Seconds && name.MatchString(metric.Name) {
				metric.Main = true
				return
			}
		}
	}
}

// maxMetrics bounds work that grows with their square.
const maxMetrics = 8192

// addThread tells processes of one rank apart by their context, as when they are not MPI's.
func addThread(t *trial.Trial, id trial.ThreadID, taken map[trial.ThreadID]int) *trial.Thread {
	taken[id]++
	id.Context = taken[id] - 1
	return t.AddThread(id)
}

const onlySums = "%s: the database holds only sums over all threads, which are shown as one thread"
