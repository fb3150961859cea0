package caliper

import (
	"cmp"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

const (
	rankName     = "mpi.rank"
	callPathName = "source.function#callpath.address" // of sampled profiles
	sampledName  = "source.function#cali.sampler.pc"

	attributeKey = "attribute" // under which a metric keeps the name that its alias stands for
)

// A leaf is what a record measured within its call path: work on a GPU, or the function that a sample fell in.
type leaf struct {
	name       string
	precedence int
	group      string
}

// leaves are the attributes that name one. A table has only the alias "Function".
var leaves = map[string]leaf{
	"cupti.kernel.name": {precedence: 4, group: "GPU"}, "rocm.kernel.name": {precedence: 4, group: "GPU"},
	"cupti.memcpy.kind": {precedence: 3, group: "GPU"}, "cupti.uvm.kind": {precedence: 3, group: "GPU"},
	"cupti.activity.kind": {precedence: 2, group: "GPU"}, "rocm.activity": {precedence: 2, group: "GPU"},
	sampledName: {precedence: 1}, "Function": {precedence: 1},
}

// leafOf returns the zero leaf if the attribute names none.
func leafOf(key *attribute, value string) leaf {
	l := leaves[key.name]
	if l.name = value; l.precedence == 0 || value == "" {
		return leaf{}
	}
	return l
}

// or returns whichever says more.
func (l leaf) or(other leaf) leaf {
	if other.precedence > l.precedence {
		return other
	}
	return l
}

// The properties of an attribute.
const (
	hidden       = 128
	nested       = 256
	aggregatable = 2048
)

// An attribute is a key of records. The name of a measured one is the chain of
// operations that made it, the last one first: sum#inclusive#sum#time.duration.
type attribute struct {
	name, alias, unit string
	properties        int
	numeric           bool

	series *series // set if it is a metric
}

// labels are numbers that say which record this is, not what it cost.
var labels = lazyregexp.New(`(^|#)(mpi\.(rank|world\.size|msg\.(src|dst|tag)|coll\.(root|type)|comm.*)|aggregate\.slot|Node order|time\.(offset|timestamp).*|` +
	`timeseries\.(starttime|snapshot)|loop\.start_iteration|block|.*[._]id|.*\.(start|end)(time)?|.*\.timestamp)$|^(iteration#|event\.|cali\.)`)

func (a *attribute) isMetric() bool {
	measured := a.properties&aggregatable != 0 || a.alias != "" || a.unit != "" || a.name == "count" ||
		strings.Contains(a.name, "#") || strings.Contains(a.name, "duration") || strings.HasPrefix(a.name, "papi.") || strings.HasSuffix(a.name, ".bytes")
	return a.numeric && measured && a.properties&hidden == 0 && !labels.MatchString(a.name)
}

func (a *attribute) kind() trial.Kind {
	if strings.Contains(strings.ToLower(a.name), "inclusive") || strings.HasSuffix(a.name, "(I)") {
		return trial.Inclusive
	}
	return trial.Exclusive
}

// operation returns the last one. A table has only the alias, such as "Max time/rank".
func (a *attribute) operation() string {
	name := strings.ToLower(a.name)
	if end := strings.IndexAny(name, "# "); end > 0 {
		return name[:end]
	}
	return ""
}

// combines reports whether the metric's rule applies to two of its values. None does to averages.
func (a *attribute) combines() bool {
	switch a.operation() {
	case "avg", "any", "variance", "ratio", "iratio":
		return false
	}
	return true
}

var rules = map[string]trial.Rule{"min": trial.Minimum, "max": trial.Maximum}

// impliedUnit matches the names that give their unit, under operations that keep it.
var impliedUnit = lazyregexp.New(`^(?:(?:sum|min|max|avg|any|inclusive)#)*(?:[^#]*\.(?:ns|(bytes))|(?:rocm|cupti)\.\w+\.duration)$`)

// metric also returns what to divide values by. An old time.duration has no
// unit: it is seconds in some files and microseconds in others.
func (a *attribute) metric() (metric trial.Metric, divisor float64) {
	metric = trial.Metric{Name: cmp.Or(a.alias, a.name), Rule: rules[a.operation()]}
	if metric.Name != a.name {
		metric.Description, metric.Attributes = a.name, map[string]string{attributeKey: a.name}
	}
	unit := a.unit
	if match := impliedUnit.FindStringSubmatch(a.name); unit == "" && match != nil {
		unit = cmp.Or(match[1], "ns")
	}
	switch {
	case formats.PerSecond[unit] != 0:
		metric.Unit = trial.Seconds
	case strings.EqualFold(unit, "byte") || strings.EqualFold(unit, "bytes"):
		metric.Unit = trial.Bytes
	case strings.HasSuffix(a.name, "count"):
		metric.Unit = trial.Count
	}
	return metric, cmp.Or(formats.PerSecond[unit], 1)
}

// timeRank orders the candidates for the main metric, from 0 for one that is none.
func (a *attribute) timeRank() int {
	_, extreme := rules[a.operation()]
	switch {
	case cmp.Or(a.alias, a.name) == "time":
		return 5
	case !strings.Contains(a.name, "duration") || extreme:
		return 0
	case !a.combines():
		return 1
	case !strings.Contains(a.name, "time.") && !strings.Contains(a.name, "host."):
		return 2
	case a.kind() == trial.Inclusive:
		return 3
	}
	return 4
}
