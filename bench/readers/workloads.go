//go:build unix

package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/stint/stint/bench/internal/measure"
)

const (
	sites     = 100 // call sites or timers of a rank
	functions = 2000
	fanOut    = 3
)

// stack returns the functions on the path to a node of an endless tree, leaf first.
func stack(node int) (frames []int) {
	for ; node > 0; node = (node - 1) / fanOut {
		frames = append(frames, 1+node%(functions-1))
	}
	return append(frames, 0)
}

func writeFolded(w io.Writer, stacks int) {
	for node := range stacks {
		fmt.Fprint(w, "heat")
		for _, function := range slices.Backward(stack(node)) {
			fmt.Fprintf(w, ";solver::step_%d", function)
		}
		fmt.Fprintf(w, " %d\n", 1+node%17)
	}
}

func writeCPUProfile(w io.Writer, stacks int) {
	put := func(words ...uint64) { measure.Check(binary.Write(w, binary.LittleEndian, words)) }
	put(0, 3, 0, 10_000, 0)
	for node := range stacks {
		frames := stack(node)
		put(uint64(1+node%17), uint64(len(frames)))
		for _, function := range frames {
			put(uint64(0x400000 + 64*function))
		}
	}
	put(0, 1, 0)
}

func writeExperiment(w io.Writer, frames int) {
	fmt.Fprint(w, `<HPCToolkitExperiment version="2.2"><SecCallPathProfile><SecHeader>
<Metric i="0" n="CPUTIME (usec).[0,0] (E)" t="exclusive"/>`)
	for function := range functions {
		fmt.Fprintf(w, "<Procedure i=\"%d\" n=\"solver::step_%[1]d\"/>\n", function)
	}
	fmt.Fprint(w, "</SecHeader><SecCallPathProfileData>\n")
	var writeFrame func(node int)
	writeFrame = func(node int) {
		fmt.Fprintf(w, "<C l=\"12\"><PF i=\"%d\" n=\"%d\" l=\"7\"><M n=\"0\" v=\"5000\"/>\n<S l=\"9\"><M n=\"0\" v=\"5000\"/></S>\n", node+2, stack(node)[0])
		for child := fanOut*node + 1; child <= fanOut*(node+1) && child < frames; child++ {
			writeFrame(child)
		}
		fmt.Fprint(w, "</PF></C>\n")
	}
	writeFrame(0)
	fmt.Fprint(w, "</SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>\n")
}

// writeGprof has each function call the next.
func writeGprof(w io.Writer, entries int) {
	fmt.Fprint(w, "index % time    self  children    called     name\n")
	for i := 1; i <= entries; i++ {
		if i > 1 {
			fmt.Fprintf(w, "                0.01 %7.2f      20/20          solver::step_%d(int) [%[2]d]\n", 0.01*float64(entries-i), i-1)
		}
		fmt.Fprintf(w, "[%d]     0.1    0.01 %7.2f      20         solver::step_%[1]d(int) [%[1]d]\n", i, 0.01*float64(entries-i))
		if i < entries {
			fmt.Fprintf(w, "                0.01 %7.2f      20/20          solver::step_%d(int) [%[2]d]\n", 0.01*float64(entries-i-1), i+1)
		}
		fmt.Fprint(w, "-----------------------------------------------\n")
	}
}

func writeGPTL(w io.Writer, ranks int) {
	for rank := range ranks {
		fmt.Fprintf(w, "************ PROCESS %6d (%6[1]d) ************\n\nStats for thread 0:\n", rank)
		fmt.Fprint(w, "                  Called  Recurse  Wallclock  max  min\n  total                1    -  900.000  900.000  900.000\n")
		for timer := range 4 * sites {
			fmt.Fprintf(w, "    physics_%-4d    2400    -  %7.3f    0.020    0.001\n", timer, 1+float64((rank+timer)%97)/100)
		}
		fmt.Fprintln(w)
	}
}

func writeMpiP(w io.Writer, ranks int) {
	fmt.Fprint(w, "@ mpiP\n@ Command : heat\n@--- MPI Time (seconds) ---\nTask AppTime MPITime MPI%\n")
	for rank := range ranks {
		fmt.Fprintf(w, "%4d 100 20 20.00\n", rank)
	}
	fmt.Fprintf(w, "@--- Callsites: %d ---\n ID Lev File/Address Line Parent_Funct MPI_Call\n", sites)
	for site := range sites {
		fmt.Fprintf(w, "%3d   0 heat.c %4d step_%[1]d Send\n", site+1, 10*site)
	}
	fmt.Fprint(w, "@--- Callsite Time statistics (all, milliseconds) ---\nName Site Rank Count Max Mean Min App% MPI%\n")
	for site := range sites {
		for rank := range ranks {
			fmt.Fprintf(w, "Send %14d %4d    100     4.5 %8.3f     0.01   0.20   1.00\n", site+1, rank, 1+float64(rank*site%997)/1000)
		}
	}
	fmt.Fprint(w, "@--- End of Report ---\n")
}

func writeIPM(w io.Writer, ranks int) {
	fmt.Fprint(w, "<ipm_job_profile>\n")
	for rank := range ranks {
		fmt.Fprintf(w, "<task ipm_version=\"2.0.6\" mpi_rank=\"%d\" mpi_size=\"%d\" >\n", rank, ranks)
		fmt.Fprint(w, "<regions n=\"1\" ><region label=\"ipm_noregion\" nexits=\"1\" wtime=\"100\" >\n")
		for call := range 20 {
			fmt.Fprintf(w, "<func name=\"MPI_Call%d\" count=\"100\" bytes=\"4096\" > 1.25e-01 </func>\n", call)
		}
		fmt.Fprint(w, "</region></regions><hash>\n")
		for site := range sites {
			fmt.Fprintf(w, "<hent call=\"MPI_Call%d\" bytes=\"%d\" orank=\"%d\" region=\"0\" count=\"20\" >2.5e-02 1e-03 2e-03</hent>\n", site%20, 64*site, rank)
		}
		fmt.Fprint(w, "</hash></task>\n")
	}
	fmt.Fprint(w, "</ipm_job_profile>\n")
}
