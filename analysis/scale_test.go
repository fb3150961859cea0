package analysis_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

// The figures are those that PyPOP publishes for EPOCH.
func TestPOPFactors(t *testing.T) {
	published := []struct {
		ranks                                      int
		runtime, mean, max, pe, lb, ce, comps, all float64
	}{
		{1, 21.89865914, 21.88236282, 21.88236282, 0.999256, 1, 0.999256, 1, 0.999256},
		{4, 6.08235221, 5.92116702, 5.99991080, 0.973500, 0.986876, 0.986446, 0.923904, 0.899420},
		{16, 2.33956072, 2.22611973, 2.24298113, 0.951512, 0.992483, 0.958719, 0.614364, 0.584575},
	}
	var runs []*trial.Trial
	for _, p := range published {
		n := float64(p.ranks)
		runs = append(runs, ranks(p.ranks, func(r run, th *trial.Thread, rank float64) {
			useful := when(rank == 0, p.max, (n*p.mean-p.max)/(n-1))
			r.spend(th, "solve", useful, 1)
			r.spend(th, "MPI_Sendrecv", p.runtime-useful, 1)
			r.count(th, "solve", "PAPI_TOT_INS", 1e9/n*(1+n/100))
			r.count(th, "solve", "PAPI_TOT_CYC", 2e9*useful)
		}))
	}
	s := must(analysis.Scale(runs, analysis.ScaleOptions{}))
	says(t, s.Missing, "doubtful")
	for i, want := range published {
		e, f := s.Points[i].Efficiency, s.Points[i].Scaling
		near(t, "parallel", e.Parallel, want.pe, 2e-6)
		near(t, "load balance", e.LoadBalance, want.lb, 2e-6)
		near(t, "communication", e.Communication, want.ce, 2e-6)
		near(t, "computation", *f.Computation, want.comps, 2e-6)
		near(t, "global", *f.Global, want.all, 2e-6)
		near(t, "speed-up", f.Speedup, published[0].runtime/want.runtime, 1e-9)
		near(t, "instructions", *f.Instructions, 1.01/(1+float64(want.ranks)/100), 1e-9)
		near(t, "IPC", *f.IPC**f.Instructions, want.comps, 2e-6)
		near(t, "frequency", *f.Frequency, 1, 1e-9)
	}
}

func modelOf(t *testing.T, s *analysis.Scaling, region string) analysis.Model {
	t.Helper()
	i := slices.IndexFunc(s.Models, func(m analysis.Model) bool { return strings.Contains(m.Event, region) })
	if i < 0 {
		t.Fatalf("no model of %s in %+v", region, s)
	}
	return s.Models[i]
}

func series(xs, values []float64) (runs []*trial.Trial) {
	for i, x := range xs {
		t := ranks(1, func(r run, th *trial.Thread, _ float64) { r.spend(th, "solve", values[i], 1) })
		t.Metadata["n"] = fmt.Sprint(x)
		runs = append(runs, t)
	}
	return runs
}

// The figures are those that Extra-P's own tests expect.
func TestModelsOfExtraPsTests(t *testing.T) {
	fit := func(xs []float64, values ...float64) analysis.Model {
		return modelOf(t, must(analysis.Scale(series(xs, values), analysis.ScaleOptions{Parameters: []string{"n"}})), "solve")
	}
	m := fit([]float64{20, 30, 40, 50, 60}, 81.877303, 179.314776, 319.438180, 504.736898, 725.325820)
	near(t, "constant", m.Constant, -0.889793, 1e-5)
	near(t, "coefficient", m.Terms[0].Coefficient, 0.201682, 1e-5)
	near(t, "RSS", m.RSS, 34.3, 2e-3)
	doubling := []float64{1000, 2000, 4000, 8000, 16000}
	got := []string{m.String(), fit(doubling, 4.02, 4.02, 4.08, 4.02, 4.2).String(), fit(doubling, 2.0002, 6.02, 19.02, 68.02, 261).String()}
	if want := []string{"-0.89 + 0.202 n^2", "4.07", "2.18 + 1.01e-06 n^2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The models are those that Extra-P 4.2.5 finds in the same files.
func TestModelsOfRealSeries(t *testing.T) {
	for _, c := range []struct {
		runs, metric, region, model string
		smape                       float64
	}{
		{"lulesh-weak/*size30*", "", "CalcHydroConstraintForElems", "0.00388 + 0.0367 p^(1/3)", 0.32},
		{"lulesh-weak/*size30*", "", "MPI_Allreduce", "0.525 + 3.23 p^(1/2)", 9.22},
		{"lulesh-weak/*size30*", "", "CalcAccelerationForNodes", "0.139 + 0.0533 p^(1/4) log2(p)", 8.92},
		{"lulesh-weak/*.r1", "", "MPI_Allreduce", "10.4 + 0.0499 p^(2/3) + 6.61e-06 p^(2/3) size^3 log2(size)", 5.73},
		{"mm-size/*.r1", "PAPI_FP_OPS", "mat_mul", "3.08 + 2.02 x", 13.64},
		{"mm-size/*.r1", "PAPI_FP_OPS", "init_mat", "12.2 + 1.87 x", 6.41},
		{"mm-size/*.r1", "", "mat_mul", "1.12e-06 + 1.51e-10 x^(3/4) log2(x)^2", 3.39},
	} {
		var runs []*trial.Trial
		for _, path := range must(filepath.Glob(filepath.Join(formattest.Corpus(t, "series"), c.runs))) {
			runs = append(runs, must(format.Open(path)))
			runs[len(runs)-1].Name = filepath.Base(path)
		}
		m := modelOf(t, must(analysis.Scale(runs, analysis.ScaleOptions{Metric: c.metric})), c.region)
		if m.String() != c.model || math.Abs(m.SMAPE-c.smape) > 0.006 {
			t.Errorf("%s: got %v with SMAPE %v, want %s with %v", c.region, m, m.SMAPE, c.model, c.smape)
		}
	}
}

func TestPredictionUnderStrongScaling(t *testing.T) {
	var runs []*trial.Trial
	for _, p := range []float64{2, 2, 4, 8, 16, 32} {
		runs = append(runs, ranks(int(p), func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "solve", 0.25+640/p, 1)
			r.spend(th, "MPI_Alltoall", 0.01*p, 1)
		}))
	}
	s := must(analysis.Scale(runs, analysis.ScaleOptions{}))
	if got := modelOf(t, s, "solve").String(); got != "0.25 + 640 p^-1" || s.Kind != "strong" || s.Points[0].Runs != 2 {
		t.Errorf("got %s in %+v", got, s)
	}
	p := must(s.Predict(map[string]float64{"p": 1024}))
	if near(t, "total", p.Total, 10.24+0.875, 1e-9); p.Regions[0].Event != "MPI_Alltoall" || p.Regions[0].ShareNow > 0.02 {
		t.Errorf("got %+v", p)
	}
	weak := must(analysis.Scale(runs, analysis.ScaleOptions{Kind: "weak"}))
	near(t, "weak efficiency", weak.Points[1].Scaling.Efficiency, 320.27/160.29, 1e-9)
}

func TestScaleSaysWhatIsMissing(t *testing.T) {
	two := series([]float64{1, 2}, []float64{1, 2})
	s := must(analysis.Scale(two, analysis.ScaleOptions{Parameters: []string{"n"}}))
	if says(t, s.Missing, "No models"); len(s.Models) > 0 || s.Points[1].Scaling != nil {
		t.Errorf("there are numbers: %+v", s)
	}
	for want, names := range map[string][]string{"these do: n": nil, "p is 1 in every run": {"p"}, `a number for "m"`: {"m"}} {
		_, err := analysis.Scale(two, analysis.ScaleOptions{Parameters: names})
		says(t, []string{fmt.Sprint(err)}, want)
	}
}

func TestScaleOfProfilesThatHoldOnlySums(t *testing.T) {
	var runs []*trial.Trial
	for _, p := range []float64{2, 4, 8, 16, 32} {
		sum := ranks(1, func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "solve", 10*p, 1)
			r.spend(th, "MPI_Alltoall", 0.5*p*p, 1)
		})
		sum.Metadata["summed ranks"] = fmt.Sprint(p)
		runs = append(runs, sum)
	}
	s := must(analysis.Scale(runs, analysis.ScaleOptions{}))
	if solve, last := modelOf(t, s, "solve").String(), s.Points[4]; solve != "10" || s.Kind != "weak" || last.Processors != 32 || last.Efficiency != nil {
		t.Errorf("got %s in %+v", solve, s)
	}
	near(t, "efficiency", s.Points[4].Scaling.Efficiency, 11.0/26, 1e-9)
	near(t, "a rank's time", must(analysis.Compare(runs[0], runs[4], analysis.CompareOptions{})).B.Total, 26, 1e-9)
	says(t, must(analysis.Summarize(runs[0])).Missing, "only the sum over its ranks")
}

func TestThePredictionLeavesOutWhatTheTotalsDo(t *testing.T) {
	var runs []*trial.Trial
	for _, p := range []int{2, 4, 8, 16, 32} {
		runs = append(runs, ranks(p, func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "MPI_Init", 3, 1)
			r.spend(th, "MPI_Init/connect", float64(p), 1)
			r.spend(th, "solve", 10, 1)
			r.spend(th, "MPI_Allreduce", 1, 1)
			r.spend(th, "MPI_Finalize", 2, 1)
		}))
	}
	s := must(analysis.Scale(runs, analysis.ScaleOptions{}))
	p := must(s.Predict(map[string]float64{"p": 32}))
	if total := s.Points[4].Total; math.Abs(total-11) > 1e-9 || math.Abs(p.Total-11) > 1e-9 || len(p.Regions) != 2 {
		t.Errorf("32 ranks took %g s and are predicted to take %+v, want 11 s for both", total, p)
	}
	if m := s.Models[0]; m.Event != "MPI_Init" || !m.Startup || m.String() != "3 + 1 p" {
		t.Errorf("the largest model is %+v", m)
	}
}

func TestAProgramThatScalesBadlyIsNotTakenToScaleWeakly(t *testing.T) {
	var replicated, idling []*trial.Trial
	for _, p := range []float64{1, 2, 4} {
		replicated = append(replicated, ranks(int(p), func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "solve", 7+3/p, 1)
			r.spend(th, "MPI_Bcast", 0, 1)
		}))
		idling = append(idling, ranks(1, func(r run, main *trial.Thread, _ float64) {
			r.spend(main, "setup", 9.6, 1)
			r.spend(main, "solve", 0.4/p, 1)
			for number := 1; number < int(p); number++ {
				worker := r.AddThread(trial.ThreadID{Thread: number})
				r.spend(worker, "OpenMP idle", 9.6, 1)
				r.spend(worker, "solve", 0.4/p, 1)
			}
		}))
	}
	near(t, "the speed-up of ranks that repeat work", must(analysis.Scale(replicated, analysis.ScaleOptions{})).Points[2].Scaling.Speedup, 10/7.75, 1e-9)
	near(t, "that of idle threads", must(analysis.Scale(idling, analysis.ScaleOptions{})).Points[2].Scaling.Speedup, 10/9.7, 1e-9)
}

func TestASizeInANameMayHaveAMultiplierOrAnExponent(t *testing.T) {
	for names, want := range map[string][]float64{
		"n500k n1M_rep1 n2G":         {5e5, 1e6, 2e9},
		"n=64kB.r1 n=1.5MB.r1":       {64e3, 1.5e6},
		"n5e5 n1e6":                  {5e5, 1e6},
		"n1e-6 n1e-3":                {1e-6, 1e-3},
		"n8k2 n16k2":                 {8, 16},
		"n8Gauss-edge n16Gauss-edge": {8, 16},
	} {
		var runs []*trial.Trial
		for name := range strings.FieldsSeq(names) {
			runs = append(runs, ranks(1, func(r run, th *trial.Thread, _ float64) { r.spend(th, "solve", 1, 1) }))
			runs[len(runs)-1].Name = name
		}
		var got []float64
		for _, p := range must(analysis.Scale(runs, analysis.ScaleOptions{Parameters: []string{"n"}})).Points {
			got = append(got, p.At[0])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", names, got, want)
		}
	}
}
