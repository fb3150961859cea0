package cubepl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/spell"
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// predefined returns the array that describes the trial under a name, or nil.
func (w *world) predefined(name string) *array {
	if build := predefinedArrays[name]; build != nil && w.arrays[name] == nil {
		w.arrays[name] = build(w)
	}
	return w.arrays[name]
}

func nearestPredefined(name string) string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(predefinedArrays)), maps.Keys(contextVariables))
	slices.Sort(names)
	if nearest := spell.Nearest(name, names); nearest != "" {
		return fmt.Sprintf("; did you mean ${%s}?", nearest)
	}
	return ""
}

var predefinedArrays = func() map[string]func(*world) *array {
	all := map[string]func(*world) *array{}
	addScalars(all)
	addMetrics(all)
	addProgram(all)
	addSystem(all)
	// The manual's spellings, and that of Score-P's specification.
	all["cube::metric::unit::name"] = all["cube::metric::uniq::name"]
	all["cube::metric::parentd::id"] = all["cube::metric::parent::id"]
	all["cube::calleeid"] = all["cube::callpath::calleeid"]
	all["cube::region::mangled_name"] = all["cube::region::mangled::name"]
	return all
}()

func integer[T ~int | ~int32](n T) value { return number(float64(n)) }

func countIf[T any](list []T, counts func(T) bool) (n int) {
	for _, item := range list {
		if counts(item) {
			n++
		}
	}
	return n
}

func addScalars(all map[string]func(*world) *array) {
	shown := func(t *target) bool { return !t.metric.Hidden }
	voids := func(list []*cubemodel.Element) int { return countIf(list, (*cubemodel.Element).Void) }
	for name, count := range map[string]func(*world) int{
		"mirrors": func(w *world) int { return len(strings.Fields(w.trial.Metadata[cubemodel.Own+"mirrors"])) },
		"metrics": func(w *world) int { return countIf(w.listed, shown) },
		"root::metrics": func(w *world) int {
			return countIf(w.listed, func(t *target) bool { return shown(t) && t.metric.Parent == nil })
		},
		"regions":                 func(w *world) int { return w.trial.Len(trial.Flat) },
		"callpaths":               (*world).pathCount,
		"root::callpaths":         func(w *world) int { return len(w.roots()) },
		"locations":               func(w *world) int { return len(w.trial.Threads()) },
		"locations::void":         func(w *world) int { return voids(w.system().Locations) },
		"locations::nonvoid":      func(w *world) int { return len(w.system().Locations) - voids(w.system().Locations) },
		"locationgroups":          func(w *world) int { return len(w.system().Groups) },
		"locationgroups::void":    func(w *world) int { return voids(w.system().Groups) },
		"locationgroups::nonvoid": func(w *world) int { return len(w.system().Groups) - voids(w.system().Groups) },
		"stns":                    func(w *world) int { return len(w.system().Nodes) },
		"rootstns":                func(w *world) int { return len(w.system().Roots) },
	} {
		all["cube::#"+name] = func(w *world) *array { return arrayOf(1, func(int) value { return integer(count(w)) }) }
	}
	all["cube::filename"] = func(w *world) *array { return arrayOf(1, func(int) value { return literal(w.trial.Name) }) }
}

func addMetrics(all map[string]func(*world) *array) {
	fields := map[string]func(*world, *target) value{
		"expression":     func(_ *world, t *target) value { return literal(t.metric.Attributes[cubemodel.Formula]) },
		"initexpression": func(_ *world, t *target) value { return literal(t.metric.Attributes[cubemodel.Init]) },
		"parent::id": func(w *world, t *target) value {
			if at := slices.IndexFunc(w.listed, func(other *target) bool { return other.metric == t.metric.Parent }); at >= 0 {
				return integer(w.listed[at].id)
			}
			return number(-1)
		},
		"#children": func(w *world, t *target) value {
			return integer(countIf(w.listed, func(other *target) bool { return other.metric.Parent == t.metric }))
		},
	}
	for name, property := range map[string]string{
		"uniq::name": "unique name", "disp::name": "display name", "url": "url", "description": "description", "dtype": "dtype", "uom": "uom",
	} {
		fields[name] = func(_ *world, t *target) value { return literal(t.property(property)) }
	}
	for name, field := range fields {
		all["cube::metric::"+name] = func(w *world) *array {
			return arrayOf(len(w.metrics), func(id int) value {
				if w.metrics[id] == nil {
					return unset
				}
				return field(w, w.metrics[id])
			})
		}
	}
}

// line is -1 where it is unknown.
func line(n int) value { return integer(cmp.Or(n, -1)) }

func addProgram(all map[string]func(*world) *array) {
	site := func(w *world, id int, name string) string {
		return w.trial.PathAttributes(trial.ID(id))[cubemodel.Own+name]
	}
	for name, field := range map[string]func(*world, int) value{
		"cube::callpath::mod":        func(w *world, id int) value { return literal(site(w, id, "mod")) },
		"cube::callpath::calleeid":   func(w *world, id int) value { return integer(w.path(id).Region) },
		"cube::callpath::parent::id": func(w *world, id int) value { return integer(w.path(id).Parent) },
		"cube::callpath::#children":  func(w *world, id int) value { return integer(len(w.children()[id])) },
		regionName:                   func(w *world, id int) value { return literal(w.trial.Region(w.path(id).Region).Name) },
		"cube::callpath::line": func(w *world, id int) value {
			n, _ := strconv.Atoi(site(w, id, "line"))
			return line(n)
		},
	} {
		all[name] = func(w *world) *array { return arrayOf(w.pathCount(), func(id int) value { return field(w, id) }) }
	}
	for name, field := range map[string]func(*trial.Region) value{
		"name":        func(r *trial.Region) value { return literal(r.Name) },
		"url":         func(r *trial.Region) value { return literal(r.Attributes[cubemodel.URL]) },
		"description": func(r *trial.Region) value { return literal(r.Attributes[cubemodel.Own+"descr"]) },
		"mod":         func(r *trial.Region) value { return literal(cmp.Or(r.File, r.Module)) },
		"begin::line": func(r *trial.Region) value { return line(r.Line) },
		"end::line":   func(r *trial.Region) value { return line(r.EndLine) },
	} {
		all["cube::region::"+name] = func(w *world) *array {
			return arrayOf(w.trial.Len(trial.Flat), func(id int) value { return field(w.trial.Region(trial.ID(id))) })
		}
	}
	for name, field := range map[string]func(cubemodel.Class) string{
		"mangled::name": func(c cubemodel.Class) string { return c.Function },
		"paradigm":      func(c cubemodel.Class) string { return c.Paradigm },
		"role":          func(c cubemodel.Class) string { return c.Role },
	} {
		all["cube::region::"+name] = func(w *world) *array {
			return arrayOf(len(w.classes()), func(id int) value { return literal(field(w.classes()[id])) })
		}
	}
}

// typeNumbers are Cube's for the types of location groups and of locations.
var typeNumbers = map[string]int{"metrics": 1, "gpu": 1, "accelerator": 2, "metric": 2}

var elementFields = map[string]func(*world, *cubemodel.Element) value{
	"name":            func(_ *world, e *cubemodel.Element) value { return literal(e.Name) },
	"class":           func(_ *world, e *cubemodel.Element) value { return literal(e.Class) },
	"rank":            func(_ *world, e *cubemodel.Element) value { return integer(e.Rank) },
	"type":            func(_ *world, e *cubemodel.Element) value { return integer(typeNumbers[e.Class]) },
	"void":            func(_ *world, e *cubemodel.Element) value { return number(truth(e.Void())) },
	"#children":       func(_ *world, e *cubemodel.Element) value { return integer(len(e.Nodes)) },
	"#locationgroups": func(_ *world, e *cubemodel.Element) value { return integer(len(e.Groups)) },
	"#locations":      func(_ *world, e *cubemodel.Element) value { return integer(len(e.Locations)) },
	"parent::id":      func(_ *world, e *cubemodel.Element) value { return integer(cmp.Or(e.Parent, noElement).ID) },
	"parent::sysid":   func(_ *world, e *cubemodel.Element) value { return integer(cmp.Or(e.Parent, noElement).SysID) },
	"description": func(w *world, e *cubemodel.Element) value {
		return literal(wellknown.Metadata(w.trial, e.Thread, e.Prefix+"descr"))
	},
}

var noElement = &cubemodel.Element{ID: -1, SysID: -1}

func addSystem(all map[string]func(*world) *array) {
	add := func(kind, names string, list func(*cubemodel.System) []*cubemodel.Element) {
		for name := range strings.FieldsSeq("name parent::id parent::sysid " + names) {
			all["cube::"+kind+"::"+name] = func(w *world) *array {
				elements := list(w.system())
				return arrayOf(len(elements), func(id int) value { return elementFields[name](w, elements[id]) })
			}
		}
	}
	add("stn", "class description #children #locationgroups", func(s *cubemodel.System) []*cubemodel.Element { return s.Nodes })
	add("locationgroup", "rank type void #locations", func(s *cubemodel.System) []*cubemodel.Element { return s.Groups })
	add("location", "rank type void", func(s *cubemodel.System) []*cubemodel.Element { return s.Locations })
}
