// Package cubemodel shows any trial as Cube would see it: a system tree, regions
// with paradigms and roles, and metrics with unique names. The CUBE format and
// CubePL both stand on it.
//
// What a trial has no field for is kept in attributes and metadata: Cube's own
// fields under [Own] and their name in the XML, and each <attr> under its key.
package cubemodel

import (
	"cmp"
	"strings"

	"github.com/stint/stint/trial"
)

// Own starts the keys of Cube's own fields.
const Own = "cube."

// SpecName is the attachment that holds a profile's remapping specification.
const SpecName = "remapping.spec"

// A metric's attributes.
const (
	ID          = Own + "id"
	Type        = Own + "type"
	UniqueName  = Own + "uniq_name"
	DisplayName = Own + "disp_name"
	DataType    = Own + "dtype"
	UOM         = Own + "uom"
	URL         = Own + "url"
	Value       = Own + "val"
	Formula     = Own + "cubepl" // present if and only if the metric is derived
	Init        = Own + "cubeplinit"
	Plus        = Own + "cubeplaggr.plus"
	Minus       = Own + "cubeplaggr.minus"
	Aggregate   = Own + "cubeplaggr.aggr"
)

// The Types of derived metrics.
const (
	Postderived         = "POSTDERIVED"
	PrederivedExclusive = "PREDERIVED_EXCLUSIVE"
	PrederivedInclusive = "PREDERIVED_INCLUSIVE"
)

// Void is the Value of a metric that is switched off.
const Void = "VOID"

// Derived reports whether a metric has a formula.
func Derived(m *trial.Metric) bool { return m.Attributes[Formula] != "" }

// Identifier makes a name fit for a formula, by putting _ for each character that is not.
func Identifier(name string) string {
	return strings.Map(func(c rune) rune {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == ':' || c == '=' {
			return c
		}
		return '_'
	}, name)
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Quote returns a name as a CubePL string.
func Quote(name string) string { return `"` + escapes.Replace(name) + `"` }

var unescapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

// Unquote undoes [Quote], and leaves an identifier as it is.
func Unquote(name string) string {
	if len(name) < 2 || name[0] != '"' {
		return name
	}
	return unescapes.Replace(name[1 : len(name)-1])
}

// Names maps each name that a formula can use to its metric. Of the metrics that
// claim one, the main time comes first, then a metric's own name, its unique name
// in a CUBE file, and last its [Identifier].
func Names(metrics []*trial.Metric, time *trial.Metric) map[string]*trial.Metric {
	names := map[string]*trial.Metric{}
	if time != nil && !Derived(time) {
		names["time"] = time
	}
	for _, nameOf := range []func(*trial.Metric) string{
		func(m *trial.Metric) string { return m.Name },
		func(m *trial.Metric) string { return m.Attributes[UniqueName] },
		func(m *trial.Metric) string { return Identifier(m.Name) },
	} {
		for _, m := range metrics {
			if name := nameOf(m); name != "" && names[name] == nil {
				names[name] = m
			}
		}
	}
	return names
}

var units = map[string]struct {
	unit  trial.Unit
	scale float64
}{
	"sec": {trial.Seconds, 1}, "s": {trial.Seconds, 1}, "seconds": {trial.Seconds, 1},
	"msec": {trial.Seconds, 1e-3}, "ms": {trial.Seconds, 1e-3},
	"usec": {trial.Seconds, 1e-6}, "us": {trial.Seconds, 1e-6},
	"nsec": {trial.Seconds, 1e-9}, "ns": {trial.Seconds, 1e-9},
	"bytes": {trial.Bytes, 1}, "byte": {trial.Bytes, 1},
	"occ": {trial.Count, 1}, "#": {trial.Count, 1}, "count": {trial.Count, 1},
}

// ParseUnit returns the trial's unit for a unit of measure, and the factor that converts to it.
func ParseUnit(uom string) (unit trial.Unit, scale float64) {
	u := units[strings.ToLower(uom)]
	return u.unit, cmp.Or(u.scale, 1)
}

// UnitOf returns a metric's unit of measure.
func UnitOf(m *trial.Metric) string {
	return cmp.Or(m.Attributes[UOM], map[trial.Unit]string{trial.Seconds: "sec", trial.Count: "occ"}[m.Unit], string(m.Unit))
}
