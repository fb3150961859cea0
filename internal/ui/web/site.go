// Package web is the page of `stint view`, `stint run --live` and `stint export --to html`.
//
// Go computes and the page draws. The page asks questions, such as "the regions of these
// threads", and each answer is cut to what a screen can show, whatever the run's size. An
// exported file is the same page with the likely answers inside it, so no number is worked
// out a second time in JavaScript.
package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stint/stint/internal/base/memo"
	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/trial"
)

// A Run is one profile to show.
type Run struct {
	Name   string
	Source []string     // how a command line names it
	Trial  *trial.Trial // may be nil if there are Reopen and Follow

	// For a run that may still be going, Reopen reads it anew, and Follow reads only its time series, which is far cheaper.
	Reopen func() (*trial.Trial, error)
	Follow func() (series *trial.TimeSeries, running bool)
}

// Options are the choices of a [Site].
type Options struct {
	Metric     string   // the one to show first; empty for the usual one
	Parameters []string // of a series, as analysis.ScaleOptions has them
	SourceDirs []string // where to look for source files first
	WithSource bool     // an exported file holds their text
	Palette    timeseries.Palette
	Fleeting   bool // the server ends with the run
}

// A Site answers the page's questions about one run, two runs or a series.
type Site struct {
	options Options
	runs    []*source

	audience audience

	several     sync.Mutex // held while taking the locks of several profiles
	comparisons memo.Map[comparisonKey, *comparison]
	series      memo.Map[string, *scaling]
}

// New returns a site, which from now on owns the runs' trials.
func New(runs []Run, options Options) *Site {
	s := &Site{options: options}
	for _, run := range runs {
		src := &source{Run: run}
		if run.Trial != nil {
			src.profile, src.due = newProfile(run.Trial), time.Now().Add(minReopenPause)
		}
		s.runs = append(s.runs, src)
	}
	return s
}

// Load reads the values of the first screen, which a trial leaves until they are asked for, and examines the
// run meanwhile. It tells progress, unless that is nil, how many of its steps are done.
func (s *Site) Load(progress func(done, total int64)) error {
	p, err := s.runs[0].current(false)
	if err != nil {
		return err
	}
	chosen, err := p.findMetric(s.options.Metric)
	if err != nil {
		return err
	}
	var examining sync.WaitGroup
	defer examining.Wait()
	examining.Go(func() { _, _ = p.summary() }) // the page reports any error
	views, kinds, done := []trial.View{trial.Tree, trial.Flat}, trial.Calls+1, int64(0)
	for _, view := range views {
		for kind := range kinds {
			column, err := p.t.Values(view, kind, chosen.metric)
			if err != nil {
				return err
			}
			column.Row(p.t.Threads()[0]) // which derives them all
			if done++; progress != nil {
				progress(done, int64(len(views)*int(kinds)+1))
			}
		}
	}
	return nil
}

// A source is a run, and what was last read of it.
type source struct {
	Run

	mu      sync.Mutex
	profile *profile
	due     time.Time // when it may be read again

	earlier  atomic.Pointer[profile] // the reading before
	follower follower
}

const (
	minReopenPause = time.Second
	// restFactor keeps watching to a small share of one core, however large the run is.
	restFactor = 20
)

// current returns the profile as it was last read. If fresh is set, one that is
// still changing is read again, unless that was done a moment ago.
func (s *source) current(fresh bool) (*profile, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.profile != nil && (!fresh || s.Reopen == nil || !s.profile.t.Incomplete || time.Now().Before(s.due) && s.running()) {
		return s.profile, nil
	}
	began := time.Now()
	t, err := s.Reopen()
	if err != nil {
		return nil, err
	}
	pause := minReopenPause
	if s.earlier.Swap(s.profile) != nil { // the first readings also load the program's symbols
		pause = max(pause, restFactor*time.Since(began))
	}
	s.profile, s.due = newProfile(t), time.Now().Add(pause)
	return s.profile, nil
}

// A query is the parameters of a question. One that is absent has its usual value.
type query struct{ url.Values }

// whole returns a parameter that is a whole number, held within bounds.
func (q query) whole(name string, usual, low, high int) int {
	n, err := strconv.Atoi(q.Get(name))
	if err != nil {
		n = usual
	}
	return min(max(n, low), high)
}

func (s *Site) source(q query, parameter string, usual int) *source {
	return s.runs[q.whole(parameter, usual, 0, len(s.runs)-1)]
}

// topics are the questions about some threads of one run, in one metric.
var topics = map[string]func(*scope, query) (any, error){
	"threads":   func(sc *scope, _ query) (any, error) { return sc.heading(), nil }, //nolint:unparam // the table sets its type
	"regions":   (*scope).regions,
	"paths":     (*scope).paths,
	"callers":   (*scope).callers,
	"lines":     (*scope).lines,
	"place":     (*scope).place,
	"libraries": (*scope).libraries,
	"heat":      (*scope).heat,
	"timeline":  (*scope).timeline,
	"spread":    (*scope).spread,
	"matrix":    (*scope).matrix,
	"files":     (*scope).files,
	"events":    (*scope).events,
	"metadata":  (*scope).metadata,
}

func (s *Site) answer(topic string, q query) (any, error) {
	switch topic {
	case "overview":
		return s.overview(q)
	case "timeseries":
		return s.timeSeries(q)
	case "pulse":
		return s.pulse(q), nil
	case "farewell":
		return struct{}{}, nil
	case "now":
		return s.now(q)
	case "text":
		return s.text(q)
	case "diff":
		return s.diff(q)
	case "scale":
		return s.scale(q)
	}
	answer := topics[topic]
	if answer == nil {
		return nil, fmt.Errorf("there is no view %q", topic)
	}
	p, err := s.source(q, "run", 0).current(false)
	if err == nil && q.Get("span") != "" && topic != "timeline" {
		p, err = p.during(q)
	}
	if err != nil {
		return nil, err
	}
	sc, err := p.scope(q, s.options.Metric)
	if err != nil {
		return nil, err
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	return answer(sc, q)
}

// reply returns an answer as JSON. One that cannot be given says why in its place.
func (s *Site) reply(topic string, q query) json.RawMessage {
	answer, err := s.answer(topic, q)
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the page escapes what it embeds
	if err == nil {
		err = encoder.Encode(answer)
	}
	if err != nil {
		_ = encoder.Encode(map[string]string{"error": clip(err.Error(), longestText)}) // strings always encode
	}
	return text.Bytes()
}
