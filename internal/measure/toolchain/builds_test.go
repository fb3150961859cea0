package toolchain_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

func config(t *testing.T, flags ...string) []string {
	t.Helper()
	j := stint(t, ".", append([]string{"config"}, flags...)...)
	if j.err != nil {
		t.Fatalf("%v\n%s", j.err, j.stderr)
	}
	return strings.Fields(j.stdout)
}

// succeed runs a command that must succeed, in which the test's executable is stint.
func succeed(t *testing.T, dir string, command ...string) string {
	t.Helper()
	mpitest.Need(t, command[0])
	cmd := mpitest.Command(t, command...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), asStint+"=1", "PROFILEDIR=")
	text, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, text)
	}
	return string(text)
}

// alone runs a program without `stint run`, and opens what it wrote.
func alone(t *testing.T, file string, command ...string) job {
	t.Helper()
	j := job{dir: t.TempDir()}
	j.stdout = succeed(t, j.dir, command...)
	paths, _ := filepath.Glob(filepath.Join(j.dir, file))
	if j.Trial, j.err = format.Open(paths...); j.err != nil {
		t.Fatalf("%v\n%s", j.err, j.stdout)
	}
	return j
}

func checkFortran(t *testing.T, program string) {
	t.Helper()
	j := alone(t, "*/profile.*", program)
	checkTallies(t, 0, j.rows(0, trial.Flat), tallies{
		"solve": {count: 1}, "write (unit)": {count: 2}, "by name": {count: 6}, "by handle": {count: 3},
		"step[0]": {count: 1}, "step[1]": {count: 1}, "step[2]": {count: 1},
	})
	checkTallies(t, 0, j.events(0), tallies{"residual": {6, 7.5, 0}, "size": {3, 6, 0}, "size : solve => by handle": {3, 6, 0}})
	formattest.Check(t, j.Trial, formattest.Fact{Row: "solve", Metric: "flops", Kind: trial.Inclusive, Value: 30})
	if j.stdout != "6\n" || j.Metadata["mesh"] != "by name" || j.Metadata["from"] != "TAU" {
		t.Errorf("it printed %q, and has the metadata %q", j.stdout, j.Metadata)
	}
	dump, _ := os.ReadFile(filepath.Join(j.dir, "MULTI__TIME", "chosen.0.0.0"))
	checkContains(t, string(dump), "1 templated_functions", `"by name" 6 0`)
}

func TestFortranModule(t *testing.T) {
	mpitest.Need(t, "gfortran")
	checkFortran(t, mpitest.Compile(t, "gfortran", "testdata/module.f90", append(config(t, "--fflags", "--flibs"), "-std=f2008", "-Wall", "-Werror")...))
}

func TestPkgConfigAndCMake(t *testing.T) {
	mpitest.Need(t, "gfortran")
	prefix, build := config(t, "--prefix")[0], t.TempDir()
	t.Setenv("PKG_CONFIG_PATH", filepath.Join(prefix, "lib", "pkgconfig"))
	flags := func(name string) []string {
		return strings.Fields(succeed(t, ".", "pkg-config", "--cflags", "--libs", name))
	}
	succeed(t, ".", "cmake", "-S", "testdata/cmake", "-B", build, "-DCMAKE_PREFIX_PATH="+prefix)
	succeed(t, ".", "cmake", "--build", build)

	for _, program := range []string{mpitest.Compile(t, "cc", "testdata/cmake/timed.c", flags("stint")...), filepath.Join(build, "from_c")} {
		checkTallies(t, 0, alone(t, ".", program).rows(0, trial.Tree), tallies{"outer": {count: 1}, "outer => inner": {count: 1}})
	}
	checkFortran(t, mpitest.Compile(t, "gfortran", "testdata/module.f90", flags("stint-fortran")...))
	checkFortran(t, filepath.Join(build, "from_fortran"))
}

func TestLinkedProgramsOutliveTheCache(t *testing.T) {
	mpitest.Need(t, "gfortran")
	cache, build := t.TempDir(), t.TempDir()
	t.Setenv("STINT_CACHE", cache)
	t.Setenv("STINT_CFLAGS", "-O0 -g0") // quicker to build
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	inC := mpitest.Compile(t, "cc", "testdata/cmake/timed.c", config(t, "--cflags", "--libs")...)
	inFortran := mpitest.Compile(t, "gfortran", "testdata/module.f90", config(t, "--fflags", "--flibs")...)
	instrumented := mpitest.Compile(t, "cc", sourceFile(t, "named.c", "int main(void) {}"), append(config(t, "--libs"), "-finstrument-functions")...)
	succeed(t, ".", "cmake", "-S", "testdata/cmake", "-B", build, "-DCMAKE_PREFIX_PATH="+config(t, "--prefix")[0])
	succeed(t, ".", "cmake", "--build", build, "--target", "from_c")
	if err := os.RemoveAll(cache); err != nil {
		t.Fatal(err)
	}
	for _, program := range []string{inC, filepath.Join(build, "from_c")} {
		checkTallies(t, 0, alone(t, ".", program).rows(0, trial.Tree), tallies{"outer": {count: 1}, "outer => inner": {count: 1}})
	}
	checkFortran(t, inFortran)
	checkTallies(t, 0, alone(t, ".", instrumented).rows(0, trial.Flat), tallies{"main": {count: 1}})
}

func TestInstrumentedFunctions(t *testing.T) {
	const source = "testdata/instrumented.cc"
	compile := func(flags ...string) string {
		return mpitest.Compile(t, "c++", source, append(flags, "-O1", "-finstrument-functions", "-ldl")...)
	}
	stripped := func(name string) string {
		plugin := filepath.Join(t.TempDir(), name+".so")
		if err := os.Rename(compile("-shared", "-fPIC", "-s", "-DPLUGIN="+name), plugin); err != nil {
			t.Fatal(err)
		}
		return plugin
	}
	first, second := stripped("one"), stripped("two")
	const refine = "main => void mesh::refine<double>(double)"

	t.Run("without stint run", func(t *testing.T) {
		j := alone(t, ".", compile(append(config(t, "--libs"), "-fPIE", "-pie")...), first, second, first)
		rows := tallies{}
		for name, row := range j.rows(0, trial.Tree) {
			name, _, _ = strings.Cut(name, "+0x")
			rows[name] = row
		}
		checkTallies(t, 0, rows, tallies{
			"main => one => one.so": {count: 2}, "main => two => two.so": {count: 1}, // both lie at one address
			"main": {count: 1}, refine: {count: 1}, refine + " => tiny()": {count: 500000}, "main => one": {count: 2}, "main => two": {count: 1},
			"main => main::Jumper::leave()": {count: 2000},
		})
		checkContains(t, j.stdout, "was left by longjmp")
	})

	program := compile("-g")
	at := func(line string) string { return " [{" + source + "} {" + line + ",0}]" }
	sampledIn := func(j job) (names []string) {
		for id := range trial.ID(j.Len(trial.Tree)) {
			if name, _ := j.belowRoot(trial.Tree, id); classify.IsSampled(j.Region(j.Path(id).Region)) {
				names = append(names, strings.NewReplacer(at("24"), "", at("18"), "").Replace(name))
			}
		}
		return names
	}
	t.Run("beside sampling", func(t *testing.T) {
		j := measure(t, program)
		formattest.Check(t, j.Trial, formattest.Fact{Row: "tiny()" + at("15"), Kind: trial.Calls, Value: 500000})
		names := sampledIn(j)
		if !slices.Contains(names, refine+" => untimed()") || slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "tiny()") }) {
			t.Errorf("the sampled paths are %q", names)
		}
	})
	t.Run("selected", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "select.tau")
		if err := os.WriteFile(file, []byte("BEGIN_EXCLUDE_LIST\ntiny#\nvoid mesh::#\nEND_EXCLUDE_LIST\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		t.Setenv("TAU_SELECT_FILE", file)
		j := measure(t, program)
		checkTallies(t, 0, j.rows(0, trial.Flat), tallies{"main" + at("24"): {count: 1}})
		if names := sampledIn(j); !slices.Contains(names, refine+" => untimed()") {
			t.Errorf("the sampled paths are %q", names)
		}
	})
}

func TestInstrumentedSignalHandlersAreNotTimed(t *testing.T) {
	j := alone(t, ".", mpitest.Compile(t, "cc", "testdata/handlers.c", append(config(t, "--libs"), "-O2", "-finstrument-functions", "-pthread")...))
	checkTallies(t, 0, j.rows(0, trial.Flat), tallies{"main": {count: 1}, "idle": {count: 1}, "afterwards": {count: 3}, "count": {count: 3}})
}

// onlyOnPath leaves PATH with these tools and no others.
func onlyOnPath(t *testing.T, tools ...string) {
	t.Helper()
	mpitest.Need(t, tools...)
	dir := t.TempDir()
	for _, tool := range tools {
		path, _ := exec.LookPath(tool)
		if err := os.Symlink(path, filepath.Join(dir, tool)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
}

func TestInstalledStintNeedsNoCompiler(t *testing.T) {
	mpitest.Need(t, "mpicc.openmpi", "mpirun.openmpi", "oshcc")
	source, prefix := filepath.Join(t.TempDir(), "barrier.c"), t.TempDir()
	if err := os.WriteFile(source, []byte("#include <mpi.h>\nint main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }"), 0o666); err != nil {
		t.Fatal(err)
	}
	installed := filepath.Join(prefix, "bin", "stint")
	launch := mpitest.OpenMPI.Launch(2, installed, "run", "-o", "run", "--", mpitest.OpenMPI.Compile(t, source))

	t.Setenv("STINT_CFLAGS", "-O0 -g0") // quicker to build
	onlyOnPath(t, "cc", "gcc", "as", "ld", "mpicc.openmpi", "oshcc", launch[0], "env")
	checkContains(t, stint(t, ".", "install", prefix).stdout, "the MPI wrappers for", "the OpenSHMEM wrappers for")

	onlyOnPath(t, launch[0], "env")
	t.Setenv("STINT_CACHE", "")
	t.Setenv("OMPI_MCA_plm_rsh_agent", "") // there is no ssh either
	j := alone(t, "run", launch...)
	for rank := range 2 {
		if calls := j.rows(rank, trial.Flat)["MPI_Barrier()"].count; calls != 1 {
			t.Errorf("rank %d has %g barriers\n%s", rank, calls, j.stdout)
		}
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	checkContains(t, succeed(t, ".", installed, "doctor"), "lacks C compiler", "ok runtime "+prefix, "ok MPI libmpi.so", "ok OpenSHMEM", "ok sampling")
	if printed := succeed(t, ".", installed, "config", "--prefix"); printed != prefix+"\n" {
		t.Errorf("the prefix of %s is %q", installed, printed)
	}
}

func TestDoctorSaysWhatToFix(t *testing.T) {
	onlyOnPath(t)
	t.Setenv("STINT_CACHE", t.TempDir())
	t.Setenv("STINT_LOCAL_DIR", filepath.Join(os.DevNull, "local"))
	j := stint(t, ".", "doctor")
	checkContains(t, j.stdout, "BROKEN runtime", "name it in CC", "BROKEN local storage", "set STINT_LOCAL_DIR")
	if j.err == nil {
		t.Error("it exited with 0")
	}
}
