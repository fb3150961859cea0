package calltable

import (
	"slices"
	"strings"
	"testing"
)

const sample = `# a comment
{small} = char uint
{any} = {small} long
uint = unsigned int
$ : value
int : count
const char * : name
void * : context request

lib_{any}_get^ lib_post+ (count) -> $
    after  add(count * sizeof($))
`

func entries(t *testing.T, text string) (lines []string) {
	t.Helper()
	table, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range table.Entries() {
		lines = append(lines, e.Result+" "+e.Symbol+"("+e.Parameters()+") "+strings.Join(e.Statements("after"), "; "))
	}
	return lines
}

func TestEntries(t *testing.T) {
	for text, wanted := range map[string][]string{
		sample: {
			"unsigned int lib_uint_get(int count) add(count * sizeof(unsigned int))",
			"long lib_ctx_long_get(void * context, int count) add(count * sizeof(long))",
		},
		"prefix MPI_\nfortran\nint : count\nconst char * : name\nvoid * : request\nOpen+ (name count)\n after add(count)": {
			"void MPI_Open(const char * name, int count, void * request) add(count)",
			"void mpi_open_f08_(void * name, void * count, void * request, MPI_Fint * error, size_t name_length) add(*(int *)count)",
		},
		"prefix MPI_\nfortran\nint / MPI_Count : count\nint : info\nvoid * : request\nSum_init* Spawn! (count)\n after add(count)": {
			"void MPI_Sum_init(int count, int info, void * request) add(count)",
			"void MPI_Sum_init_c(MPI_Count count, int info, void * request) add(count)",
			"void mpi_spawn_c_f08_(void * count, MPI_Fint * error) add(fortran_count(call, count))",
			"void PMPI_Spawn(int count) add(count)",
		},
	} {
		got := entries(t, text)
		for _, want := range wanted {
			if !slices.Contains(got, want) {
				t.Errorf("no %q in:\n%s", want, strings.Join(got, "\n"))
			}
		}
	}
}

func TestPrefixes(t *testing.T) {
	table, err := Parse("fortran\nLIB_Get! LIB_Put shmalloc ()")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := Prefixes(table.Entries()), []string{"LIB_", "PLIB_", "lib_", "shmalloc", "shmalloc_"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"int : a\nlong : a":  "line 2: parameter a already has a type",
		"f (a)":              "line 1: parameter a has no type",
		"f g ()\nf ()":       "line 2: f is listed twice",
		"f_{set} ()":         "line 1: there is no set {set}",
		"{a} = x\n{a} = {a}": "line 2: x is in {a} twice",
		"  after x":          `line 1: "x" comes before any call`,
		"f(":                 `line 1: "f(" is no type, set, call or statement`,
	} {
		if _, err := Parse(text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Parse(text)
		if err != nil {
			return
		}
		if _, err := Fill(`{{range .Entries}}{{.Parameters}}{{.Arguments}}{{.Statements "after"}}{{end}}`, table); err != nil {
			t.Fatal(err)
		}
	})
}
