// Package format opens a profile of any tool as a [trial.Trial], telling the
// format from the content, and writes a trial in the formats of other tools.
package format

import (
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/caliper"
	"github.com/stint/stint/internal/formats/callgrind"
	"github.com/stint/stint/internal/formats/chrome"
	"github.com/stint/stint/internal/formats/cube"
	"github.com/stint/stint/internal/formats/darshan"
	"github.com/stint/stint/internal/formats/dynaprof"
	"github.com/stint/stint/internal/formats/folded"
	"github.com/stint/stint/internal/formats/gamess"
	"github.com/stint/stint/internal/formats/gprof"
	"github.com/stint/stint/internal/formats/gptl"
	"github.com/stint/stint/internal/formats/gyro"
	"github.com/stint/stint/internal/formats/hpctoolkit"
	"github.com/stint/stint/internal/formats/hpm"
	"github.com/stint/stint/internal/formats/ipm"
	"github.com/stint/stint/internal/formats/mpip"
	"github.com/stint/stint/internal/formats/native"
	"github.com/stint/stint/internal/formats/nsys"
	"github.com/stint/stint/internal/formats/ompp"
	"github.com/stint/stint/internal/formats/otf2"
	"github.com/stint/stint/internal/formats/paraver"
	"github.com/stint/stint/internal/formats/perf"
	"github.com/stint/stint/internal/formats/perixml"
	"github.com/stint/stint/internal/formats/ppk"
	"github.com/stint/stint/internal/formats/pprof"
	"github.com/stint/stint/internal/formats/psrun"
	"github.com/stint/stint/internal/formats/pstats"
	"github.com/stint/stint/internal/formats/rocprof"
	stintrun "github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/formats/snap"
	"github.com/stint/stint/internal/formats/speedscope"
	"github.com/stint/stint/internal/formats/tabular"
	"github.com/stint/stint/internal/formats/tau"
	"github.com/stint/stint/internal/formats/taudump"
)

// readers are tried in this order: those with a magic number before those that
// must search a file's text.
var readers = []formats.Reader{
	// stint's own
	stintrun.Reader,
	native.Reader,

	// binary
	ppk.Reader,
	cube.Reader,
	pstats.Reader,
	otf2.Reader,
	nsys.Reader,

	// text that is quicker to tell than XML, which may stand below a job's output
	callgrind.Reader,
	perf.Reader, // and perf.data

	// XML
	hpctoolkit.Reader,
	snap.Reader,
	psrun.Reader,
	perixml.Reader,

	// text with a fixed header
	chrome.Reader,
	caliper.Reader,
	taudump.Reader,
	tau.Reader,
	speedscope.Reader,

	// text that must be searched
	gptl.Reader,
	mpip.Reader,
	ompp.Reader,
	gyro.Reader,
	dynaprof.Reader,
	gamess.Reader,
	ipm.Reader,
	hpm.Reader,
	pprof.Reader,
	gprof.Reader,
	paraver.Reader,
	darshan.Reader,
	rocprof.Reader,

	// text with no mark of its own
	folded.Reader,
}

var writers = []formats.Writer{
	// for people and scripts
	tabular.CSVWriter,
	tabular.JSONWriter,

	// for stint
	native.Writer,

	// for other tools
	tau.Writer,
	ppk.Writer,
	cube.Writer,
	pprof.Writer,
	folded.Writer,
	speedscope.Writer,
	callgrind.Writer,
	chrome.Writer,
	otf2.Writer,
}

// foreignNames are what PerfExplorer and Score-P call some formats. PerfExplorer's are constants
// in capitals, and its PPROF is TAU's pprof. A name as it is typed goes before its lower case.
var foreignNames = map[string]string{"tauprofile": "tau", "google": "pprof", "PPROF": "taudump", "cubex": "cube"}
