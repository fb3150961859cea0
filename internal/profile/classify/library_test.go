package classify

import (
	"testing"

	"github.com/stint/stint/trial"
)

func TestAFunctionIsNoLibraryForTheTypesThatItTakes(t *testing.T) {
	for name, want := range map[string]bool{
		"std::ostream::flush()": true,
		"void std::vector<int, std::allocator<int> >::_M_fill(int)":          true,
		"<std::fs::File as std::io::Write>::write":                           true,
		"xmalloc(unsigned long)":                                             true,
		"log_step(std::basic_ofstream<char, std::char_traits<char> >&, int)": false,
		"save(int, std::string const&)":                                      false,
		"Table<int, std::string>::add(int)":                                  false,
		"grow(MallocStats*)":                                                 false,
	} {
		if got := IsLibrary(&trial.Region{Name: name, Groups: []string{SampledGroup}, Class: trial.Class{Sampled: true}}); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
