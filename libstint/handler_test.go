package libstint_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/measure/toolchain"
	"github.com/stint/stint/internal/testenv/mpitest"
)

var (
	functionLabel = regexp.MustCompile(`^0*([0-9a-f]+) <(.+)>:$`)
	// A call through the PLT or the GOT names its target with an @.
	branchTarget = regexp.MustCompile(`\t(?:notrack |bnd )?(?:call|j[a-z]+|bl?)\s.*\b([0-9a-f]+) <([^+>]+)(?:\+0x([0-9a-f]+))?>$`)
)

// A function has its address too, since static ones share names.
type function struct {
	address uint64
	name    string
}

func hex(digits string) uint64 {
	value, _ := strconv.ParseUint(digits, 16, 64)
	return value
}

// handlerHooks names the hooks of any source that the handler calls.
func handlerHooks(t *testing.T) (names []string) {
	t.Helper()
	hook := regexp.MustCompile(`\.(?:begin_overhead|end_overhead|on_sample) = (\w+)`)
	for _, text := range runtimeFiles(t) {
		for _, match := range hook.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// callGraph has the functions that each function of a library calls or jumps into.
func callGraph(t *testing.T, library string) (graph map[function][]function, handler function) {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "objdump", "--disassemble", "--no-show-raw-insn", library).Output()
	if err != nil {
		t.Fatal(err)
	}
	graph = map[function][]function{}
	var caller function
	var byPointer []function
	hooks := handlerHooks(t)
	for _, line := range strings.Split(string(listing), "\n") {
		if label := functionLabel.FindStringSubmatch(line); label != nil {
			if caller = (function{hex(label[1]), label[2]}); caller.name == "sampling_on_signal" {
				handler = caller
			} else if caller.name == "crash_on_signal" || caller.name == "interleave" || strings.HasSuffix(caller.name, "_privately") || slices.Contains(hooks, caller.name) {
				byPointer = append(byPointer, caller)
			}
		} else if target := branchTarget.FindStringSubmatch(line); target != nil {
			graph[caller] = append(graph[caller], function{hex(target[1]) - hex(target[3]), target[2]})
		}
	}
	graph[handler] = append(graph[handler], byPointer...)
	return graph, handler
}

// importsFrom returns the functions of other libraries that a function reaches, each with one way to it.
func importsFrom(graph map[function][]function, start function) (imports map[string]string, reached []string) {
	imports, ways := map[string]string{}, map[function]string{start: start.name}
	for queue := []function{start}; len(queue) > 0; queue = queue[1:] {
		reached = append(reached, queue[0].name)
		for _, callee := range graph[queue[0]] {
			if name, _, imported := strings.Cut(callee.name, "@"); imported {
				imports[name] = ways[queue[0]]
			} else if ways[callee] == "" {
				ways[callee], queue = ways[queue[0]]+" > "+callee.name, append(queue, callee)
			}
		}
	}
	return imports, reached
}

// Another library may replace any function that libstint imports, or be rewriting it when the signal comes.
func TestSignalHandlersCallNoOtherLibrary(t *testing.T) {
	const hardening = "-D_FORTIFY_SOURCE=2 -fstack-protector-strong" // some systems' default
	for compiler, flags := range map[string]string{"gcc": hardening, "clang": ""} {
		t.Run(compiler, func(t *testing.T) {
			mpitest.Need(t, compiler, "objdump")
			t.Setenv("CC", compiler)
			t.Setenv("STINT_CFLAGS", warnings+" "+flags)
			core, err := toolchain.BuildCore(t.Context(), t.Output())
			if err != nil {
				t.Fatal(err)
			}
			imports, reached := importsFrom(callGraph(t, filepath.Join(string(core), "libstint.so")))
			delete(imports, "__stack_chk_fail") // which ends the program anyway
			for name, way := range imports {
				t.Errorf("the handler calls %s, by way of %s", name, way)
			}
			for _, name := range []string{"cfi_find", "ledger_write_text", "read_maps_privately", "timer_fired", "exception_type", "groups_read", "code_site"} {
				if !slices.Contains(reached, name) {
					t.Errorf("the search did not reach %s, so it cannot be trusted", name)
				}
			}
		})
	}
}

// A program's seccomp filter is judged by a list, and may kill for a call that the list lacks.
func TestFiltersAreJudgedByEverySystemCall(t *testing.T) {
	files := runtimeFiles(t)
	guarded := []string{"close_range", "unshare", "perf_event_open"}
	for file, text := range files {
		for _, call := range regexp.MustCompile(`\bsys\(([a-z]\w+)`).FindAllStringSubmatch(text, -1) {
			if !slices.Contains(guarded, call[1]) && !strings.Contains(files["sources/cpu/filter.c"], "SYS_"+call[1]+",") {
				t.Errorf("%s calls %s, which sources/cpu/filter.c does not list", file, call[1])
			}
		}
	}
}
