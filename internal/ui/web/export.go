package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/remap"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/trial"
)

// exportBudget bounds the answers in a file, which must pass through mail.
const exportBudget = 8 << 20

// An exporter asks what a reader is likely to, the likeliest first, until the file is full.
type exporter struct {
	*Site
	preload
	size  int
	twins map[[sha256.Size]byte]json.RawMessage // the key of the first answer with a content
}

// Export writes the site as one file that needs no server, and returns what it had to reduce.
func (s *Site) Export(w io.Writer) (reduced []string, err error) {
	e := &exporter{Site: s, preload: preload{Offline: true, Answers: map[string]json.RawMessage{}, Reduced: []string{}}, twins: map[[sha256.Size]byte]json.RawMessage{}}
	d := document{}
	if d.Overview, err = s.overview(query{}); err != nil {
		return nil, err
	}
	if len(s.runs) > 1 {
		e.compareRuns(d.Overview)
	}
	for i := range s.runs {
		e.keep("overview", inRun(i))
	}
	for i, src := range s.runs {
		p, err := src.current(false)
		if err != nil {
			return nil, err
		}
		r := runExporter{exporter: e, profile: p, base: inRun(i), lines: p.hasSource(), limit: e.size + (exportBudget-e.size)/(len(s.runs)-i)}
		for _, loss := range r.export() {
			if len(s.runs) > 1 {
				loss = label(src.Name) + ": " + loss
			}
			e.Reduced = append(e.Reduced, loss)
		}
	}
	if d.Preload = e.preload; len(d.Preload.Reduced) > maxLosses {
		d.Preload.Reduced = append(d.Preload.Reduced[:maxLosses:maxLosses], "the other runs are reduced likewise")
	}
	if err := d.embedAssets(); err != nil {
		return nil, err
	}
	return d.Preload.Reduced, index().Execute(w, d)
}

const maxLosses = 8

func inRun(i int) url.Values {
	if i == 0 {
		return url.Values{}
	}
	return url.Values{"run": {strconv.Itoa(i)}}
}

// offersChoice has the topics by whose presence the page knows that it may offer a metric or a region. So a refusal is left out.
var offersChoice = map[string]bool{"regions": true, "spread": true, "diff": true, "scale": true}

func (e *exporter) keep(topic string, q url.Values) {
	name := key(topic, q)
	if e.Answers[name] != nil {
		return
	}
	answer := e.reply(topic, query{maps.Clone(q)})
	if q.Get("metric")+q.Get("region") != "" && offersChoice[topic] && bytes.HasPrefix(answer, []byte(`{"error"`)) {
		return
	}
	if sum := sha256.Sum256(answer); e.twins[sum] != nil {
		answer = e.twins[sum]
	} else {
		e.twins[sum], _ = json.Marshal(name) // strings always encode
	}
	e.size += len(name) + len(answer)
	e.Answers[name] = answer
}

// compareRuns adds the difference and the scaling, in each metric of the page's menu while there is room.
func (e *exporter) compareRuns(o *overview) {
	metrics := slices.DeleteFunc(slices.Clone(o.Metrics), func(name string) bool { return name == o.Metric })
	for i, metric := range slices.Insert(metrics, 0, "") {
		if e.size > exportBudget/4 {
			e.Reduced = append(e.Reduced, fmt.Sprintf("the runs are compared in %d of %d metrics; --metric chooses the first", i, len(o.Metrics)))
			return
		}
		e.keep("diff", url.Values{"metric": {metric}})
		e.keep("diff", url.Values{"metric": {metric}, "combine": {"sum"}})
		e.keep("scale", url.Values{"metric": {metric}})
	}
}

// A runExporter adds the answers about one run.
type runExporter struct {
	*exporter
	*profile
	base  url.Values
	lines bool // it names some of the source
	limit int
}

// ask keeps an answer, given pairs of a parameter and its value.
func (r *runExporter) ask(topic string, pairs ...string) {
	q := maps.Clone(r.base)
	for i := 0; i < len(pairs); i += 2 {
		q.Set(pairs[i], pairs[i+1])
	}
	r.keep(topic, q)
}

// each adds items for as long as they take no more than a share of the room that is left, and returns how many.
// They may take a quarter more if that looks enough for them all.
func (r *runExporter) each(items int, share float64, add func(i int)) (added int) {
	start, room := r.size, float64(r.limit-r.size)
	for ; added < items; added++ {
		used := float64(r.size - start)
		if used >= share*room && used*float64(items) >= min(1.25*share, 1)*room*float64(added) {
			break
		}
		add(added)
	}
	return added
}

func (r *runExporter) export() (reduced []string) {
	lose := func(kept, all int, format string) {
		if kept < all {
			reduced = append(reduced, fmt.Sprintf(format, humanize.Grouped(kept), humanize.Grouped(all)))
		}
	}
	if r.each(1, 1, func(int) { r.addViews("") }) == 0 {
		return []string{"only the summary is kept"}
	}
	quantities := r.addTimeSeries()
	if timeline.Has(r.t) {
		r.ask("timeline", "bins", strconv.Itoa(usualBins))
		r.ask("timeline", "bins", strconv.Itoa(usualBins), "shade", "waiting")
	}
	r.ask("matrix")
	r.ask("files")
	r.ask("events")
	r.ask("metadata")
	threads, regions := r.tellingThreads(), r.listed("regions")
	lose(len(regions.Rows), len(regions.Rows)+regions.Omitted, "the table has the %s largest of %s regions")
	if paths := r.listed("paths"); r.t.Shape != trial.FlatList {
		lose(len(paths.Rows), len(paths.Rows)+paths.Omitted, "the call tree has the %s largest of %s paths")
		calls := r.listed("callers")
		lose(len(calls.Rows), len(calls.Rows)+calls.Omitted, "the callers have the %s largest of %s calls")
	}
	lose(maxRows, r.t.Len(trial.User), "it has the %s most frequent of %s user events")
	lose(usualBins, len(threads), "plots have %s bins for %s "+r.naming.Noun+"s, and each keeps its largest value")

	all := len(regions.Rows) + regions.Omitted
	lose(r.addHeatPages("", all, 0.15), all, "the heat map has the %s largest of %s regions")
	if r.options.WithSource {
		files := r.sourceFiles(r.options.SourceDirs)
		lose(r.each(len(files), 0.3, func(i int) { r.ask("text", "file", files[i]) }), len(files), "it has the text of %s of %s source files")
	}
	kept := r.each(len(regions.Rows), 0.4, func(i int) {
		r.addSpread("", regions.Rows[i].Name)
		if r.lines {
			r.ask("place", "region", regions.Rows[i].Name)
		}
	})
	lose(kept, len(regions.Rows), "the spread is kept for the %s largest of %s regions")

	var others []string
	for _, m := range r.metrics {
		if usual, _ := r.findMetric(r.options.Metric); m != usual.metric {
			others = append(others, m.Name)
		}
	}
	kept = r.each(len(others), 0.6, func(i int) { r.addViews(others[i]) })
	lose(kept+1, len(others)+1, "it has %s of %s metrics; --metric chooses the first")
	others = others[:kept]
	if len(threads) == 1 {
		threads = nil
	}
	kept = r.each(len(threads), 0.7, func(i int) { r.addThread("", threads[i]) })
	lose(kept, len(threads), "%s of %s "+r.naming.Noun+"s can be shown alone")
	threads = threads[:kept]
	if len(quantities) > 0 {
		lose(r.each(len(threads), 0.5, func(i int) { r.addPlots(quantities, 1, r.naming.ID(threads[i])) }), len(threads), "%s of %s single "+r.naming.Noun+"s have every plot over time")
	}
	complete := r.each(len(others), 1, func(i int) {
		r.addHeatPages(others[i], all, 1)
		r.each(len(regions.Rows), 1, func(j int) { r.addSpread(others[i], regions.Rows[j].Name) })
		r.each(len(threads), 1, func(j int) { r.addThread(others[i], threads[j]) })
	})
	if complete < len(others) || len(others) > 0 && r.size >= r.limit {
		reduced = append(reduced, "the further metrics lack some spreads and single "+r.naming.Noun+"s")
	}
	return reduced
}

// listed returns the rows of a view, or none if they cannot be had.
func (r *runExporter) listed(topic string) *rows {
	answer, _ := r.answer(topic, query{maps.Clone(r.base)})
	found, _ := answer.(*rows)
	return cmp.Or(found, &rows{})
}

func (r *runExporter) addViews(metric string) {
	for _, combine := range []string{"", "mean", "sum"} {
		r.addTables(metric, "combine", combine)
	}
	r.ask("heat", "metric", metric)
	r.ask("heat", "metric", metric, "kind", "inclusive")
	r.addSpread(metric, "")
}

// addTables adds the views that list rows, with one more parameter.
func (r *runExporter) addTables(metric, name, value string) {
	r.ask("regions", "metric", metric, name, value)
	if r.t.Shape != trial.FlatList {
		r.ask("paths", "metric", metric, name, value)
		r.ask("callers", "metric", metric, name, value)
	}
	if remap.HasLibraries(r.t) {
		r.ask("libraries", "metric", metric, name, value)
	}
	if r.lines && metric == "" {
		r.ask("lines", name, value)
	}
}

// addHeatPages adds those after the first, and returns for how many regions there is room on all.
func (r *runExporter) addHeatPages(metric string, regions int, share float64) int {
	return heatRows * (1 + r.each((regions-1)/heatRows, share, func(i int) {
		r.ask("heat", "metric", metric, "page", strconv.Itoa(i+1))
		r.ask("heat", "metric", metric, "page", strconv.Itoa(i+1), "kind", "inclusive")
	}))
}

// addTimeSeries returns the quantities that it had room for.
func (r *runExporter) addTimeSeries() []timeseries.Quantity {
	if !r.t.HasTimeSeries() {
		return nil
	}
	r.ask("now")
	r.ask("timeseries")
	recorded, err := r.t.TimeSeries()
	if err != nil { // the answer above says why
		return nil
	}
	quantities := timeseries.Quantities(recorded)
	return quantities[:r.addPlots(quantities, 0.2, "")]
}

func (r *runExporter) addPlots(quantities []timeseries.Quantity, share float64, threads string) int {
	return r.each(len(quantities), share, func(i int) { r.ask("timeseries", "quantity", label(quantities[i].Name), "threads", threads) })
}

// tellingThreads returns all threads, beginning with those that have the most and the least of the largest region.
func (r *runExporter) tellingThreads() []*trial.Thread {
	extremes := map[string]bool{}
	if answer, err := r.answer("spread", query{maps.Clone(r.base)}); err == nil {
		for _, each := range slices.Concat(answer.(*spread).Largest, answer.(*spread).Smallest) {
			extremes[each.Thread] = true
		}
	}
	var telling, others []*trial.Thread
	for _, th := range r.t.Threads() {
		if extremes[r.naming.ID(th)] {
			telling = append(telling, th)
		} else {
			others = append(others, th)
		}
	}
	return append(telling, others...)
}

func (r *runExporter) addSpread(metric, region string) {
	r.ask("spread", "metric", metric, "region", region)
	r.ask("spread", "metric", metric, "region", region, "kind", "inclusive")
}

func (r *runExporter) addThread(metric string, th *trial.Thread) {
	r.addTables(metric, "threads", r.naming.ID(th))
	if metric == "" {
		r.ask("threads", "threads", r.naming.ID(th))
		if r.t.HasTimeSeries() {
			r.ask("timeseries", "threads", r.naming.ID(th))
		}
		if userevents.HasFiles(r.t) {
			r.ask("files", "threads", r.naming.ID(th))
		}
		r.ask("events", "threads", r.naming.ID(th))
		r.ask("metadata", "threads", r.naming.ID(th))
	}
}
