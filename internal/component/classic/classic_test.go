package classic

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/internal/component/proxygen/proxytest"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/testenv/mpitest"
)

func TestMain(m *testing.M) {
	mpitest.ShareCache()
	m.Run()
}

// run puts five lines above the script.
func run(t *testing.T, script string) (string, error) {
	t.Helper()
	const start = "path append $COMPONENTS\npath append $NOT_SET/classic\nrepository get-global Tester\ncreate Tester tester\ncreate TauMeasurement tau\n"
	t.Chdir(t.TempDir())
	proxytest.Write(t, "rc", start+strings.ReplaceAll(script, "; ", "\n"))
	var stdout strings.Builder
	err := Run(t.Context(), "rc", strings.NewReader("typed\n"), &stdout, io.Discard)
	return stdout.String(), err
}

func TestScripts(t *testing.T) {
	mpitest.Need(t, "c++")
	dir := proxytest.Copy(t, "testdata")
	t.Setenv("COMPONENTS", dir)
	proxytest.Write(t, filepath.Join(dir, "lib", "libTester.so"), "")
	proxytest.Run(t, ".", "c++", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-I../../../libstint/include", "-o", dir+"/lib/libTester.so", "testdata/components.cc")

	t.Run("the Measurement port", testMeasurement)
	t.Run("bad ones", testBadScripts)
	for script, want := range map[string]string{"go tester Echo": "typed\nshut down\n", "go tester Exit; go tester Throw": ""} {
		if got, err := run(t, script); got != want || err != nil {
			t.Errorf("%s: got %q, %v", script, got, err)
		}
	}
}

func testMeasurement(t *testing.T) {
	const want = "outer|int ()|Outer|7\n1 TIME\ninner void () 3 0\nouter int () 1 3\nmicroseconds 1\nshut down\n"
	if got, err := run(t, "connect tester MeasurementPort tau MeasurementPort; go tester Measure"); got != want || err != nil {
		t.Errorf("got %v\n%s", err, got)
	}
	for pattern, lacks := range map[string]string{
		"profile": "", "dump": "", "mine": "", "dump__*__": "", "dump_functionnames_n,c,t": "Memory", "sel_dump": `"outer`, "sel_dump__*__": `"outer`,
	} {
		files, _ := filepath.Glob(pattern + ".0.0.0")
		if len(files) != 1 {
			t.Fatalf("%s: got %q", pattern, files)
		}
		content, _ := formats.NewFile(files[0]).Bytes()
		if has := func(text string) bool { return strings.Contains(string(content), text) }; !has("inner void ()") || lacks == "" && !has(`"Memory" 1 1024`) || lacks != "" && has(lacks) {
			t.Errorf("%s holds\n%s", files[0], content)
		}
	}
}

func testBadScripts(t *testing.T) {
	for script, want := range map[string]string{
		"create Testr t":         `rc:6: no class "Testr" in the .cca files of …$NOT_SET/classic ($NOT_SET is not set); did you mean "Tester"?`,
		"create Unmade u":        "rc:6: cannot load Unmade, as …Tester.cca:4 lists it: …undefined symbol: create_Nothing",
		"create Missing m":       "rc:6: cannot load Missing, as …Tester.cca:7 lists it: …lib/libMissing.so: cannot open",
		"go tester Mesure":       `rc:6: tester provides no port "Mesure"; did you mean "Measure"?`,
		"go tau MeasurementPort": "rc:6: tau's MeasurementPort is performance.ccaports.Measurement, not a GoPort",
		"go tester Measure":      "rc:6: go tester Measure: it returned -1",
		"go tester Throw":        "rc:6: go tester Throw: no luck",
		"go tester Die":          "rc:6: go tester Die: the components' process ended: signal: terminated",

		"connect tester MeasurementPort tester Echo": "rc:6: the ports differ in type: tester's MeasurementPort is ::performance::ccaports::Measurement, but tester's Echo is gov.cca.GoPort",
	} {
		_, err := run(t, script)
		proxytest.CheckError(t, err, want)
	}
}

func TestBadCatalog(t *testing.T) {
	for _, text := range []string{"\ncreate_A A", "\nlibA.so create_A A B"} {
		_, err := readCatalog(formats.NewMemoryFile("a.cca", []byte(text)))
		proxytest.CheckError(t, err, `a.cca:2: …does not have the form "LIBRARY FACTORY CLASS"`)
	}
}

func FuzzReadCatalog(f *testing.F) {
	f.Add("\uFEFF!location=\r\nlibA.so create_A A\r\ncreate_B B")
	f.Fuzz(func(t *testing.T, text string) {
		classes, _ := readCatalog(formats.NewMemoryFile("a.cca", []byte(text)))
		for _, c := range classes {
			if c.name == "" || c.factory == "" || !strings.Contains(c.library, "/") {
				t.Errorf("got %+v", c)
			}
		}
	})
}
