package toolchain_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/measure/toolchain/calltable"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/libstint"
)

func table(t *testing.T, family string) (table *calltable.Table, symbols map[string]bool) {
	t.Helper()
	text, err := libstint.Source.ReadFile("sources/" + family + "/calls.txt")
	if err != nil {
		t.Fatal(err)
	}
	if table, err = calltable.Parse(string(text)); err != nil {
		t.Fatal(err)
	}
	symbols = map[string]bool{}
	for _, entry := range table.Entries() {
		symbols[entry.Symbol] = true
	}
	return table, symbols
}

func sourceFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func output(t *testing.T, command ...string) string {
	t.Helper()
	mpitest.Need(t, command[0])
	text, err := mpitest.Command(t, command...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, text)
	}
	return string(text)
}

// checkCovers fails for each function of a header that is neither in the table nor left out on purpose.
func checkCovers(t *testing.T, symbols map[string]bool, compiler, header, names string, leftOut ...string) {
	t.Helper()
	excused := regexp.MustCompile("^(?:" + strings.Join(leftOut, "|") + ")$")
	declarations := output(t, compiler, "-E", "-P", sourceFile(t, "header.c", "#include <"+header+">\n"))
	covered := 0
	for _, match := range regexp.MustCompile(`\w[ *]+(`+names+`) *\(`).FindAllStringSubmatch(declarations, -1) {
		if symbols[match[1]] {
			covered++
		} else if !excused.MatchString(match[1]) {
			t.Errorf("%s declares %s, which the table lacks", header, match[1])
		}
	}
	if covered < 200 {
		t.Errorf("only %d of the table's calls were found in %s", covered, header)
	}
}

// That the signatures agree is checked whenever the wrappers are compiled.
func TestTableCoversMPIHeader(t *testing.T) {
	_, symbols := table(t, "mpi")
	t.Setenv("OMPI_CC", "cc")
	t.Setenv("MPICH_CC", "cc")
	mpitest.EachOf(t, slices.Concat(mpitest.All, newest), func(t *testing.T, mpi mpitest.MPI) {
		checkCovers(t, symbols, mpi.Tool("mpicc"), "mpi.h", `MPI_[A-Z][a-z_]\w*`,
			// Chapters of MPI that move no data: datatypes, groups, attributes, errors, info objects, tools and the like.
			`MPI_(Type|Group|Info|Attr|Keyval|Errhandler|Error|Add_error|Status|Grequest|Aint|T|Pack|Unpack)(_\w+)?`,
			`\w+_(attr|keyval|errhandler|name|port|c2f|f2c|function|fn)`,
			`MPI_(Address|Get_address|Get_elements(_[xc])?|Alloc_mem|Free_mem|Wtime|Wtick)`,
			// Local queries.
			`MPI_(Initialized|Finalized|Is_thread_main|Query_thread|Get_version|Get_library_version)`,
			`MPI_Comm_(rank|size|group|compare|test_inter|remote_size|remote_group|get_info|get_parent)`,
			`MPI_(Dims_create|Topo_test|Cartdim_get|Graphdims_get|(Cart|Graph|Dist_graph)_(get|map|rank|coords|shift|neighbors|neighbors_count))`,
			`\w+_(toint|fromint)|MPI_(Abi|Remove_error|Get_hw|Session_[gs]et)_\w+`,
			// The result types before names in parentheses.
			`MPI_(Comm|Datatype|File|Fint|Message|Op|Request|Session|Win)`,
		)
	})
}

// Whatever name a Fortran library has for a call of the table, the shim must have too.
func TestTableCoversFortranLibraries(t *testing.T) {
	_, symbols := table(t, "mpi")
	specific := regexp.MustCompile(`^(mpi_\w+?)_((c_)?f08(ts)?_(large_)?|cptr_)$`)
	mpitest.EachOf(t, slices.Concat(mpitest.All, newest), func(t *testing.T, mpi mpitest.MPI) {
		listing := output(t, "ldd", mpi.Compile(t, sourceFile(t, "empty.f90", "end\n"), "-Wl,--no-as-needed"))
		found := 0
		for _, library := range regexp.MustCompile(`/\S*/libmpi\S+`).FindAllString(listing, -1) {
			for _, name := range exports(t, library) {
				if match := specific.FindStringSubmatch(name); match == nil || !symbols[match[1]+"_"] {
					continue
				}
				if found++; !symbols[name] {
					t.Errorf("%s has %s, which the shim lacks", library, name)
				}
			}
		}
		if found < 200 {
			t.Errorf("only %d of the table's calls were found", found)
		}
	})
}

func exports(t *testing.T, library string) (names []string) {
	t.Helper()
	file, err := elf.Open(library)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	// An absolute symbol is the name of a version.
	for _, symbol := range slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return s.Section == elf.SHN_UNDEF || s.Section == elf.SHN_ABS }) {
		names = append(names, symbol.Name)
	}
	return names
}

func TestTableAgreesWithSHMEMHeader(t *testing.T) {
	calls, symbols := table(t, "shmem")
	checkCovers(t, symbols, "oshcc", "shmem.h", `sh(?:mem|malloc|realloc|free)\w*`,
		`shmem_(my_pe|n_pes|ptr|query_thread|info_get_\w+|\w+_accessible)`, // queries
		`shmem_(\w+_cache\w*|udcflush\w*)`,                                 // which do nothing on a coherent machine
		`shmem_broadcast`,                                                  // which Open MPI declares and does not define
	)
	// The wrappers are built without the header, so here the compiler compares the two.
	declarations, err := calltable.Fill("#include <shmem.h>\n{{range .Entries}}{{.Result}} ({{.Symbol}})({{.Parameters}});\n{{end}}", calls)
	if err != nil {
		t.Fatal(err)
	}
	output(t, "oshcc", "-fsyntax-only", sourceFile(t, "table.c", string(declarations)))
}
