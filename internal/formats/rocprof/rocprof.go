// Package rocprof reads the CSV files of AMD's rocprof, rocprofv2 and rocprofv3: traces and statistics.
package rocprof

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/trial"
)

// Reader reads the files of one process, or of several as the ranks of a run.
var Reader = formats.Reader{
	Name:      "rocprof",
	Title:     "CSV traces and statistics of rocprof, versions 1 to 3",
	Sniff:     func(file *formats.File) bool { return layoutIn(file.Head()) != nil },
	Runs:      byProcess,
	Companion: isAgentInfo,
	Read:      read,
}

// isAgentInfo knows the list of GPUs that rocprofv3 puts beside its other files, and a wildcard catches.
func isAgentInfo(file *formats.File) bool {
	heading, _, _ := bytes.Cut(file.Head(), []byte("\n"))
	return bytes.Contains(heading, []byte("Node_Id")) && bytes.Contains(heading, []byte("Agent_Type"))
}

// kindInName is the part of a file's name that differs between the files of one process: at the
// end as in results.hip_stats.csv and 812_kernel_trace.csv, or at the start as in hip_api_trace_812.csv.
var kindInName = lazyregexp.New(`(?:[._]|^)(?:(?:(?:kernel|(?:hip|hsa|marker|rccl|rocdecode|rocjpeg)(?:_api|_runtime|_compile)?|(?:memory_)?copy|` +
	`memory_allocation|scratch_memory|domain)_)?(?:stats|trace)|counter_collection)$|^(?:results|(?:hip_api|hsa_api|hcc_ops|async_copy)_trace)_`)

func byProcess(files []*formats.File) (processes [][]*formats.File) {
	places := map[string]int{}
	for _, file := range files {
		name := file.Name()
		stem := filepath.Join(filepath.Dir(file.Path), kindInName.ReplaceAllString(name[:len(name)-len(filepath.Ext(name))], ""))
		if _, known := places[stem]; !known {
			places[stem], processes = len(processes), append(processes, nil)
		}
		processes[places[stem]] = append(processes[places[stem]], file)
	}
	return processes
}

type input struct {
	*formats.File
	layout *layout // nil if the head does not tell
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	first := files[0]
	files = slices.DeleteFunc(slices.Clone(files), isAgentInfo)
	profile := trace.NewProfile(trial.FlatList, 1e9)
	var processes [][]input
	for _, own := range byProcess(files) {
		var inputs []input
		for _, file := range own {
			in := input{file, layoutIn(file.Head())}
			if inputs = append(inputs, in); in.layout != nil && in.layout.nests() {
				profile.Trial.Shape = trial.FullTree
			}
		}
		slices.SortStableFunc(inputs, func(a, b input) int { return cmp.Compare(a.layout.precedence(), b.layout.precedence()) })
		processes = append(processes, inputs)
	}
	var damages []error
	var cache trace.Cache[int, *process]
	for rank, inputs := range processes {
		p := newProcess(profile)
		for _, in := range inputs {
			if err := p.readFile(in.File); errors.Is(err, formats.ErrOverLimit) {
				return nil, err
			} else if err != nil {
				damages = append(damages, err)
			}
		}
		if err := p.addThreads(rank, sources(profile, &cache, rank, inputs)); err != nil {
			return nil, inputs[0].Errorf("%w", err)
		}
	}
	t := profile.Finish()
	if len(t.Threads()) == 0 {
		return nil, cmp.Or(append(damages, first.Errorf("the file lists no calls"))...)
	}
	for _, damage := range damages {
		formats.WarnDamage(t, damage)
	}
	return t, nil
}

// sources read a process's files again, when one of its traces is needed.
func sources(profile *trace.Profile, cache *trace.Cache[int, *process], rank int, inputs []input) func(trackKey) trace.Source {
	read := func() (*process, int, error) {
		p := newProcess(profile)
		p.holdsAll = true
		for _, in := range inputs {
			if err := p.readFile(in.File); errors.Is(err, formats.ErrOverLimit) { // the trial warns of any other
				return nil, 0, err
			}
		}
		return p, p.spans, nil
	}
	return func(key trackKey) trace.Source {
		return func(r *trace.Recorder) error {
			return cache.Use(rank, read, func(p *process) error {
				if p.tracks[key] == nil {
					return trace.ErrChanged
				}
				return trace.ReplayAgain(p.tracks[key].spans, 0, r)
			})
		}
	}
}
