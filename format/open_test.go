package format_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
)

const tauProfile = `1 templated_functions_MULTI_%s
# Name Calls Subrs Excl Incl ProfileCalls
"main" 1 0 2000000 2000000 0 GROUP="TAU_USER"
0 aggregates
`

var timeProfile = fmt.Sprintf(tauProfile, "TIME")

type tree map[string]string

// enter makes files in a new folder, which becomes the current one.
func enter(t *testing.T, files tree) {
	t.Chdir(t.TempDir())
	for path, content := range files {
		if strings.HasSuffix(path, "/") {
			must(t, os.MkdirAll(path, 0o777))
		} else {
			writeFile(t, path, content)
		}
	}
}

func trialFile(t *testing.T) string {
	tr, err := format.Options{Stdin: strings.NewReader(timeProfile)}.Open("-")
	must(t, err)
	var content strings.Builder
	_, err = format.Encode(&content, tr, "trial")
	must(t, err)
	return content.String()
}

func TestOpenFinds(t *testing.T) {
	twoMetrics := tree{"r/MULTI__TIME/profile.0.0.0": timeProfile, "r/MULTI__PAPI_FP_OPS/profile.0.0.0": fmt.Sprintf(tauProfile, "PAPI_FP_OPS")}
	twoRanks := tree{"r/profile.0.0.0": timeProfile, "r/profile.1.0.0": timeProfile, "r/README": "notes"}
	for name, test := range map[string]struct {
		files       tree
		paths, from string
		want        string // name, threads, metrics, incomplete, warnings
	}{
		"a folder":                  {twoRanks, "r", "", `r 2 1 false []`},
		"a folder, by its format":   {twoRanks, "r/", "TAUPROFILE", `r 2 1 false []`},
		"the only run below":        {twoRanks, ".", "", `r 2 1 false []`},
		"one file of a run":         {twoRanks, "r/profile.1.0.0", "", `profile.1.0.0 1 1 false []`},
		"a file named twice":        {twoRanks, "r/profile.1.0.0 ./r/profile.1.0.0", "", `profile.1.0.0 1 1 false []`},
		"a folder and a file in it": {twoRanks, "r r/profile.1.0.0", "", `r 2 1 false []`},
		"a wildcard's strays":       {twoRanks, "r/README r/profile.0.0.0 r/profile.1.0.0", "", `r 2 1 false ["r/README: the content is not of the format tau; the file is left out"]`},
		"metric folders":            {twoMetrics, "r", "", `r 1 2 false []`},
		"one metric folder":         {twoMetrics, "r/MULTI__TIME", "", `MULTI__TIME 1 1 false []`},
		"each metric folder":        {twoMetrics, "r/MULTI__TIME r/MULTI__PAPI_FP_OPS", "", `r 1 2 false []`},
		"strays beside a folder":    {twoRanks, "r r/README", "", `r 2 1 false ["r/README: the content is not of the format tau; the file is left out"]`},
		"ranks of two folders":      {tree{"a/profile.0.0.0": timeProfile, "b/profile.1.0.0": timeProfile}, "a/profile.0.0.0 b/profile.1.0.0", "", `a 2 1 false ["a/profile.0.0.0 and b/profile.1.0.0 may be of separate runs, but are read as parts of one"]`},
		"an emptied rank":           {tree{"r/profile.0.0.0": timeProfile, "r/profile.10.0.0": ""}, "r", "", `r 1 1 true ["r/profile.10.0.0: the file is empty; the file is left out"]`},
		"backups and hidden copies": {tree{"r/profile.0.0.0": timeProfile, "r/profile.0.0.0~": timeProfile, "r/.profile.1.0.0": timeProfile}, "r", "", `r 1 1 false []`},
		"a run above older ones":    {tree{"r/profile.0.0.0": timeProfile, "r/old/profile.1.0.0": timeProfile}, "r", "", `r 1 1 false []`},
		"a wildcard's folders":      {tree{"r/profile.0.0.0": timeProfile, "r/plots/a.png": "x"}, "r/plots r/profile.0.0.0", "", `profile.0.0.0 1 1 false ["r/plots: the folder holds no profile, and is left out"]`},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, test.files)
			tr, err := format.Options{From: test.from}.Open(strings.Fields(test.paths)...)
			must(t, err)
			if got := fmt.Sprintf("%s %d %d %v %q", tr.Name, len(tr.Threads()), len(tr.Metrics()), tr.Incomplete, tr.Warnings); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestOpenExplains(t *testing.T) {
	saved := trialFile(t)
	twoFolders := tree{"a/profile.0.0.0": timeProfile, "my b/x/profile.0.0.0": timeProfile, "c/profile.1.0.0": timeProfile}
	mixed := tree{"old.stint": saved}
	for rank := range 5 {
		mixed[fmt.Sprintf("profile.%d.0.0", rank)] = timeProfile
	}
	for name, test := range map[string]struct {
		files       tree
		paths, from string
		want        string
	}{
		"no path":             {nil, "", "", "no profile was named"},
		"a missing file":      {nil, "gone", "", "gone: no such file or directory"},
		"an empty file":       {tree{"f": ""}, "f", "", "f: the file is empty"},
		"an empty input":      {nil, "-", "", "standard input: the file is empty"},
		"an empty folder":     {tree{"r/": ""}, "r", "", "r: the folder is empty"},
		"an unknown file":     {tree{"f": "hello"}, "f", "", "f: the content is of no known format; `stint formats` lists them, and --from"},
		"an archive":          {tree{"f.zip": "PK\x03\x04 and so on"}, "f.zip", "", "f.zip: this is a zip archive; unpack it first"},
		"damaged gzip":        {tree{"f.gz": string(gzipped([]byte("hello, world"))[:15])}, "f.gz", "", "f.gz: offset 0: unexpected EOF"},
		"an unknown folder":   {tree{"r/a": "x", "r/b": "y"}, "r", "", "r: the folder holds no profile of a known format"},
		"unknown folders":     {tree{"a/": "", "b/": ""}, "a b", "", "none of the 2 folders holds a profile"},
		"a misspelt format":   {mixed, ".", "tua", `there is no format "tua"; did you mean "tau"?`},
		"a strange format":    {mixed, ".", "vtune-hotspots", "the formats are "},
		"a written format":    {mixed, ".", "csv", "the format csv is only written"},
		"the wrong format":    {mixed, "profile.0.0.0", "trial", "profile.0.0.0: offset 0: the file does not start as"},
		"another format":      {mixed, "profile.0.0.0", "pprof", "; the content looks like the format tau"},
		"a wrong folder":      {tree{"r/profile.0.0.0": timeProfile, "r/profile.1.0.0": timeProfile}, "r", "mpip", "r: the folder holds a profile of the format tau, and none of mpip"},
		"runs in a folder":    {mixed, ".", "", ". holds 2 runs; open one of them:\n  trial       old.stint\n  tau         profile.*.0.0"},
		"mixed files":         {mixed, "old.stint profile.0.0.0", "", "different formats; open one of them:\n  trial       old.stint\n  tau         profile.0.0.0"},
		"runs below":          {twoFolders, ".", "", "open one of them:\n  tau         a\n  tau         c\n  tau         'my b/x'"},
		"two runs' folders":   {tree{"a/profile.0.0.0": timeProfile, "b/profile.0.0.0": timeProfile}, "a b", "", "separate runs; open one of them:\n  tau         a\n  tau         b"},
		"two trial files":     {tree{"a": saved, "b": saved}, "a b", "", "separate runs; open one of them:\n  trial       a\n  trial       b"},
		"a run too far below": {tree{"1/2/3/4/profile.0.0.0": timeProfile}, ".", "", "holds no profile"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, test.files)
			_, err := format.Options{From: test.from, Stdin: strings.NewReader("")}.Open(strings.Fields(test.paths)...)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got  %v\nwant %s", err, test.want)
			}
			if name == "a missing file" && !errors.Is(err, fs.ErrNotExist) {
				t.Error("the cause is not wrapped")
			}
		})
	}
}

func TestFromChoosesAmongRuns(t *testing.T) {
	enter(t, tree{"old.stint": trialFile(t), "profile.0.0.0": timeProfile})
	for _, from := range []string{"tau", "trial"} {
		if tr, err := (format.Options{From: from}).Open("."); err != nil || tr.Format != from {
			t.Errorf("opening as %s: %v", from, err)
		}
	}
}

// A run that a bounded search comes upon may not be the only one, so it is offered rather than opened.
func TestSearchIsBounded(t *testing.T) {
	files := tree{"a/profile.0.0.0": timeProfile, "z/profile.0.0.0": timeProfile}
	for i := range 600 {
		files[fmt.Sprintf("m%d/", i)] = ""
	}
	enter(t, files)
	if _, err := format.Open("."); err == nil || !strings.HasSuffix(err.Error(), "tau         a") {
		t.Errorf("Open fails with %v", err)
	}
}

func TestLinks(t *testing.T) {
	enter(t, tree{"store/p": timeProfile, "r/": ""})
	for link, target := range map[string]string{"r/profile.0.0.0": "../store/p", "r/loop": ".", "r/MULTI__loop": "MULTI__loop", "r/dangling": "gone"} {
		must(t, os.Symlink(target, link))
	}
	if tr, err := format.Open("r"); err != nil || len(tr.Threads()) != 1 {
		t.Errorf("Open fails with %v", err)
	}
}

func TestProgress(t *testing.T) {
	files := tree{}
	for rank := range 50 {
		files[filepath.Join("r", fmt.Sprintf("profile.%d.0.0", rank))] = timeProfile
	}
	enter(t, files)
	size := int64(50 * len(timeProfile))
	var steps []int64
	_, err := format.Options{Progress: func(done, total int64) {
		if steps = append(steps, done); total != size {
			t.Errorf("the total is %d, want %d", total, size)
		}
	}}.Open("r")
	must(t, err)
	if len(steps) < 50 || !slices.IsSorted(steps) || steps[len(steps)-1] != size {
		t.Errorf("the steps are %v", steps)
	}
}

func TestPerfExplorerNames(t *testing.T) {
	for _, name := range strings.Fields(`CUBE DYNAPROF GAMESS GOOGLE GPROF GPTL GYRO HPCTOOLKIT HPM IPM MPIP
		OMPP PARAVER PERIXML PPK PPROF PSRUN SNAP TAUPROFILE`) {
		if info, err := format.Lookup(name); err != nil || !info.Read {
			t.Errorf("Lookup(%s) = %+v, %v", name, info, err)
		}
	}
}
