package hpctoolkit

import (
	"cmp"
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// An experiment is the content of experiment.xml.
type experiment struct {
	trial *trial.Trial
	xml   *formats.XML

	tables    map[[2]string]string // names, by element and id
	metrics   map[string]*declared // by id
	dbMetrics map[int]*declared    // by column in the metric-db files
	order     []*declared
	nodes     []node
	values    []value
	nested    bool // procedures are named in place, and all values are inclusive
}

// A declared metric is one half of one of the trial's.
type declared struct {
	name, description string
	kind              trial.Kind
	thread            *trial.ThreadID // set if the values are one thread's
	inDB              bool
	column            *column // set if it is read
}

// A node is an element of the tree that gives a frame its values.
type node struct {
	id      int // its row in the metric-db files, from 1
	frame   int // the index of the frame that it is, or is in
	path    trial.ID
	inlines bool // the frame has inlined frames
}

type value struct {
	node   int
	metric *declared
	value  float64
}

func readExperiment(file *formats.File, threadFiles []*formats.File) (*trial.Trial, error) {
	t := trial.New()
	t.Shape = trial.FullTree
	e := &experiment{trial: t, tables: map[[2]string]string{}, metrics: map[string]*declared{}, dbMetrics: map[int]*declared{}}
	if err := file.ReadXML(e.readRoot); err != nil {
		return nil, err
	}
	if len(threadFiles) > 0 && len(e.dbMetrics) > 0 {
		return t, e.readMetricDBs(threadFiles)
	}
	if e.storeValues(file); len(t.Metrics()) == 0 {
		return nil, file.Errorf("the database has no metrics")
	}
	return t, nil
}

func (e *experiment) readRoot(x *formats.XML) error {
	e.xml = x
	root, err := x.Next()
	if err != nil {
		return err
	}
	version := formats.Attr(root, "version")
	if strings.HasPrefix(version, "4") {
		return x.Errorf("version %.10s has its values in another file, of a layout that no release kept; run a current hpcprof", version)
	}
	if version != "" {
		e.trial.Metadata["Database version"] = version
	}
	return e.readWithin(-1, -1)
}

// readWithin reads the children of an element, which is within a frame, and
// whose <M> values are the owner's. Both are indices of nodes, or -1.
func (e *experiment) readWithin(frame, owner int) error {
	return e.xml.Children(func(element xml.StartElement) error {
		switch name := element.Name.Local; name {
		case "M":
			return e.readValue(element, owner)
		case "PF", "Pr", "P":
			return e.readFrame(element, frame)
		case "S":
			if frame >= 0 && !e.nested {
				return e.readWithin(frame, e.addNode(element, frame, e.nodes[frame].path))
			}
		case "Metric", "MetricDB", "METRIC":
			return e.declare(element)
		case "LoadModule", "File", "Procedure":
			e.tables[[2]string{name, formats.Attr(element, "i")}] = formats.Attr(element, "n")
		case "LM", "F":
			e.tables[[2]string{name}] = formats.Attr(element, "n")
		case "Header", "PGM":
			e.trial.Name = formats.Attr(element, "n")
		case "SecCallPathProfile", "SecFlatProfile":
			if len(e.nodes) > 0 { // another view of the same values
				return nil
			}
		}
		return e.readWithin(frame, -1)
	})
}

func (e *experiment) addNode(element xml.StartElement, frame int, path trial.ID) int {
	id, _ := strconv.Atoi(formats.Attr(element, "i")) // version 1 has none
	e.nodes = append(e.nodes, node{id: id, frame: frame, path: path})
	return len(e.nodes) - 1
}

func (e *experiment) readFrame(element xml.StartElement, caller int) error {
	attr := func(name string) string { return formats.Attr(element, name) }
	region := trial.Region{
		Name:   e.tables[[2]string{"Procedure", attr("n")}],
		Module: cmp.Or(e.tables[[2]string{"LoadModule", attr("lm")}], e.tables[[2]string{"LM"}]),
		File:   cmp.Or(e.tables[[2]string{"File", attr("f")}], e.tables[[2]string{"F"}]),
	}
	region.Line, _ = strconv.Atoi(cmp.Or(attr("l"), attr("b"))) // 0 where unknown
	region.EndLine, _ = strconv.Atoi(attr("e"))
	if element.Name.Local == "P" {
		e.nested, region.Name = true, cmp.Or(region.Name, attr("n"))
	}
	if _, listed := e.tables[[2]string{"Procedure", attr("n")}]; !listed && !e.nested {
		return e.xml.Errorf("the table of procedures has no id %.20q", attr("n"))
	}
	region.Name = cmp.Or(region.Name, "<unknown procedure>")
	parent := trial.None
	if caller >= 0 {
		parent = e.nodes[caller].path
		e.nodes[caller].inlines = e.nodes[caller].inlines || element.Name.Local == "Pr"
	}
	frame := e.addNode(element, len(e.nodes), e.trial.AddPath(parent, formats.InternRegion(e.trial, region)))
	return e.readWithin(frame, frame)
}

func (e *experiment) readValue(element xml.StartElement, owner int) error {
	metric := e.metrics[formats.Attr(element, "n")]
	if owner < 0 || metric == nil {
		return nil
	}
	number, err := e.xml.Float(formats.Attr(element, "v"))
	e.values = append(e.values, value{owner, metric, number})
	return err
}

// metricName splits "CPUTIME (usec):Sum (I)" or "CPUTIME (usec).[3,0] (E)".
var metricName = lazyregexp.New(`^(.*?)(?::(Sum|Mean|StdDev|CfVar|%CfVar|Min|Max|num-src|accum\w*))?(?:\.\[(\d+)(?:,(\d+))?\])?(?: \(([IE])\))?$`)

// declare passes over every statistic but the sum: the others are unfinished accumulators.
func (e *experiment) declare(element xml.StartElement) error {
	attr := func(name string) string { return formats.Attr(element, name) }
	match := metricName.FindStringSubmatch(cmp.Or(attr("n"), attr("displayName"), attr("nativeName")))
	if match == nil || match[2] != "" && match[2] != "Sum" || attr("v") == "derived" {
		return nil
	}
	metric := &declared{name: match[1], description: attr("md"), inDB: element.Name.Local == "MetricDB"}
	if match[5] == "E" || attr("t") == "exclusive" {
		metric.kind = trial.Exclusive
	}
	if match[3] != "" {
		metric.thread = &trial.ThreadID{}
		metric.thread.Node, _ = strconv.Atoi(match[3])   // digits
		metric.thread.Thread, _ = strconv.Atoi(match[4]) // digits, or none for 0
	}
	if e.order = append(e.order, metric); len(e.order) > 2*maxMetrics {
		return e.xml.Errorf("the metrics are over the limit of %d", maxMetrics)
	}
	if !metric.inDB {
		e.metrics[cmp.Or(attr("i"), attr("shortName"))] = metric
		return nil
	}
	column, err := strconv.Atoi(attr("db-id"))
	if err != nil || column < 0 {
		return e.xml.Errorf("%.20q is not a column of the metric-db files", attr("db-id"))
	}
	e.dbMetrics[column] = metric
	return nil
}

// counts reports whether a node's value adds to its frame's. A frame's own
// exclusive value may hold that of its inlined frames, depending on the release,
// so such a frame is given the sum of its statements instead.
func (e *experiment) counts(node int, kind trial.Kind) bool {
	frame := e.nodes[node].frame
	if kind == trial.Exclusive && e.nodes[frame].inlines {
		return node != frame
	}
	return node == frame
}

// use gives columns to the metrics that are to be read.
func (e *experiment) use(wanted func(*declared) bool) {
	for _, metric := range e.order {
		if wanted(metric) {
			metric.column = newColumn(e.trial, metric.name, metric.kind)
		}
	}
	for _, metric := range e.order {
		if own := e.trial.Metric(metric.name); own != nil && own.Description == "" {
			_, quoted, _ := strings.Cut(metric.description, "'") // Sum over rank/thread of inclusive '...'
			own.Description = strings.TrimSuffix(quoted, "'")
		}
	}
}

// storeValues takes the threads' own values from the XML if it has any, or else the sums.
func (e *experiment) storeValues(file *formats.File) {
	perThread := false
	for _, metric := range e.metrics {
		if metric.thread != nil {
			perThread = true
			e.trial.AddThread(*metric.thread)
		}
	}
	e.use(func(metric *declared) bool { return !metric.inDB && perThread == (metric.thread != nil) })
	sums := &trial.ThreadID{}
	if !perThread {
		e.trial.AddThread(*sums)
		if !e.nested {
			e.trial.Warn(onlySums, file.Path)
		}
	}
	for _, v := range e.values {
		if v.metric.column != nil && e.counts(v.node, v.metric.kind) {
			v.metric.column.add(e.trial.Thread(*cmp.Or(v.metric.thread, sums)), e.nodes[v.node].path, v.value)
		}
	}
}
