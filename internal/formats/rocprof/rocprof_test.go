package rocprof_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/rocprof"
	"github.com/stint/stint/trial"
)

const (
	dispatches1 = `Index,KernelName,gpu-id,queue-id,pid,DispatchNs,BeginNs,EndNs,CompleteNs
0,axpy(int, float*),0,0,9,1,9007199254740993,9007199254740996,9007199254741000
1,"axpy(int, float*)",0,1,9,1,9007199254740994,9007199254740995,9007199254741000
`
	statistics = `"Name","Calls","TotalDurationNs","AverageNs","Percentage"
"axpy(int, float*)",2,4,2,100.0
`
	hipStatistics = `"Name","Calls","TotalDurationNs","AverageNs","Percentage"
"hipMalloc",3,900,300,100.0
`
	totals = `"Name","Calls","TotalDurationNs","AverageNs","Percentage"
"HIP_API",3,900,300,100.0
`
	operations2 = `Domain,Operation,Kernel_Name,Start_Timestamp,Stop_Timestamp,Correlation_ID

HIP_OPS_DOMAIN,"CopyHostToDevice",,100,150,1
HIP_OPS_DOMAIN,"KernelExecution","axpy",200,260,2
`
	api2 = `Domain,Function,Start_Timestamp,End_Timestamp,Correlation_ID
HIP_API_DOMAIN,"hipMalloc",100,200,1
HIP_API_DOMAIN,"hipFree",120,130,2
`
	kernels3 = `"Kind","Agent_Id","Queue_Id","Kernel_Name","Start_Timestamp","End_Timestamp"
"KERNEL_DISPATCH","Agent 2",1,"axpy(int, float*)",1000,1900
"KERNEL_DISPATCH","Agent 2",1,"dot",1100,1200
`
	counters3 = `"Dispatch_Id","Agent_Id","Queue_Id","Kernel_Name","Counter_Name","Counter_Value","Start_Timestamp","End_Timestamp"
1,2,1,"dot","SQ_WAVES",16,1100,1200
1,2,1,"dot","GRBM_COUNT",99,1100,1200
`
	copies3 = `"Kind","Direction","Source_Agent_Id","Destination_Agent_Id","Start_Timestamp","End_Timestamp"
"MEMORY_COPY","MEMORY_COPY_HOST_TO_DEVICE",0,2,500,570
`
	apiHeading = `"Domain","Function","Process_Id","Thread_Id","Start_Timestamp","End_Timestamp"` + "\n"
	hip3       = apiHeading + `"HIP_RUNTIME_API","hipMalloc",9,9,100,400` + "\n"
	hsa3       = apiHeading + `"HSA_AMD_EXT_API","hsa_amd_memory_pool_allocate",9,9,200,300` + "\n"
)

func files(namesAndContents ...string) (files []*formats.File) {
	for i := 0; i < len(namesAndContents); i += 2 {
		files = append(files, formattest.Text(namesAndContents[i], namesAndContents[i+1]))
	}
	return files
}

func TestVersions(t *testing.T) {
	for name, c := range map[string]struct {
		files            []*formats.File
		threads, streams int
		facts            string
	}{
		"statistics": {files("s.csv", statistics), 1, 1, `flat | 0 | axpy(int, float*) | | calls | 2`},
		"totals":     {files("s.csv", totals), 1, 0, `flat | 0 | HIP_API | | calls | 3`},
		"counters":   {files("c.csv", counters3), 1, 1, `flat | 0 | dot | | inclusive | 100e-9`},
		"version 1": {files("results.stats.csv", statistics, "results.hip_stats.csv", hipStatistics, "results.csv", dispatches1), 3, 2, `
			flat |       | axpy(int, float*) | | calls     | 2
			flat | 0.0.1 | axpy(int, float*) | | exclusive | 3e-9
			flat | 0     | hipMalloc         | | inclusive | 900e-9`},
		"version 2": {files("hcc_ops_trace_9.csv", operations2, "hip_api_trace_9.csv", api2), 3, 2, `
			flat | 0 | hipMalloc        | | exclusive | 100e-9
			flat |   | axpy             | | exclusive | 60e-9
			flat |   | CopyHostToDevice | | exclusive | 50e-9`},
		"version 3": {files("9_counter_collection.csv", counters3, "9_domain_stats.csv", totals, "9_hip_api_stats.csv", hipStatistics,
			"9_hip_api_trace.csv", hip3, "9_hsa_api_trace.csv", hsa3, "9_kernel_stats.csv", statistics, "9_kernel_trace.csv", kernels3,
			"9_memory_copy_trace.csv", copies3), 3, 2, `
			tree | 0 | hipMalloc => hsa_amd_memory_pool_allocate | | inclusive | 100e-9
			flat |   | hipMalloc                                 | | exclusive | 200e-9
			flat |   | axpy(int, float*)                         | | exclusive | 900e-9
			tree |   | dot                                       | | calls     | 1
			flat |   | MEMORY_COPY_HOST_TO_DEVICE                | | inclusive | 70e-9
			flat |   | HIP_API                                   | | calls     | absent`},
	} {
		t.Run(name, func(t *testing.T) {
			tr, streams := formattest.Read(t, rocprof.Reader, c.files...), 0
			formattest.CheckTable(t, tr, c.facts)
			for _, th := range tr.Threads() {
				if th.Kind == trial.GPUStream {
					streams++
				}
			}
			if runs := len(rocprof.Reader.Runs(c.files)); runs != 1 || len(tr.Threads()) != c.threads || streams != c.streams || len(tr.Warnings) > 0 {
				t.Errorf("got %d runs, %d threads, %d streams and the warnings %q", runs, len(tr.Threads()), streams, tr.Warnings)
			}
		})
	}
}

func TestProcessesAreRanksOnlyIfNamedTogether(t *testing.T) {
	all := files("8_kernel_trace.csv", kernels3, "9_kernel_stats.csv", statistics, "9_agent_info.csv", "Node_Id,Agent_Type\n0,CPU\n")
	if runs := rocprof.Reader.Runs(all[:2]); len(runs) != 2 {
		t.Errorf("got %d runs", len(runs))
	}
	formattest.CheckTable(t, formattest.Read(t, rocprof.Reader, all...), `
		flat | 0 | axpy(int, float*) | | calls | 1
		flat | 1 | axpy(int, float*) | | calls | 2`)
}

func TestDamage(t *testing.T) {
	for content, want := range map[string]string{
		strings.Replace(kernels3, "1100", "1.1E+03", 1):  `f:3: "1.1E+03" is not a whole number`,
		strings.Replace(kernels3, "1100", "1300", 1):     "reversed in 1 row",
		strings.Replace(kernels3, "1100", "None", 1):     "missing or reversed",
		strings.Replace(kernels3, "1100", "1,1100", 1):   "f:3: the row has 7 fields, and the heading 6",
		strings.Replace(kernels3, "1000", "1,1000", 1):   "f:2: the row has 7 fields",
		kernels3[:len(kernels3)-2]:                       "f:3: the row is cut short",
		"Index,KernelName,gpu-id,SQ_WAVES\n0,dot,0,16\n": "--timestamp on",
		apiHeading: "lists no calls",
	} {
		formattest.CheckComplaint(t, rocprof.Reader, want, formattest.Text("f", content))
	}
}

func TestSavedAndCut(t *testing.T) {
	for _, content := range []string{statistics, operations2, copies3, hip3} {
		formattest.CheckText(t, rocprof.Reader, "f", content)
	}
	for saved, original := range map[string]string{
		strings.ReplaceAll(copies3, ",", ";"): copies3,
		copies3 + "Total,,0,2,500,570\n":      copies3,
		statistics + "Total,2,4,2,100\n":      statistics,
	} {
		got, want := formattest.Read(t, rocprof.Reader, formattest.Text("f", saved)), formattest.Read(t, rocprof.Reader, formattest.Text("f", original))
		formattest.CheckSame(t, formattest.Describe(got), formattest.Describe(want))
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, rocprof.Reader, "f", dispatches1, statistics, operations2, api2, kernels3, counters3, copies3, hip3+hsa3)
}

func TestTraces(t *testing.T) {
	tr := formattest.Read(t, rocprof.Reader, files("9_hip_api_trace.csv", hip3, "9_memory_copy_trace.csv", copies3)...)
	formattest.CheckSteps(t, tr, "0", "0 -\n0 hipMalloc\n300 -\n300 -")
	formattest.CheckSteps(t, tr, "0.0.1", "400 -\n400 MEMORY_COPY_HOST_TO_DEVICE\n470 -\n470 -")
	if formattest.Read(t, rocprof.Reader, files("results.stats.csv", statistics)...).HasTraces() {
		t.Error("statistics have a trace")
	}
}
