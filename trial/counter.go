package trial

import "strings"

// A Counter is something that processors count, under names that differ from
// machine to machine.
type Counter uint8

// The counters.
const (
	Cycles Counter = iota
	Instructions
	FloatingPoint
	L1Accesses
	L1Misses
	L2Accesses
	L2Misses
	L3Accesses
	L3Misses
	TLBMisses
)

// counterNames are PAPI's presets and perf's generic events, best first. The
// misses of one cache level can stand in for the accesses of the next.
var counterNames = map[Counter][]string{
	Cycles:        {"PAPI_TOT_CYC", "CPU_CYCLES", "CPU-CYCLES", "CYCLES"},
	Instructions:  {"PAPI_TOT_INS", "INSTRUCTIONS"},
	FloatingPoint: {"PAPI_FP_OPS", "PAPI_FP_INS", "PAPI_DP_OPS", "PAPI_SP_OPS"},
	L1Accesses:    {"PAPI_L1_TCA", "PAPI_L1_DCA", "L1-DCACHE-LOADS"},
	L1Misses:      {"PAPI_L1_TCM", "PAPI_L1_DCM", "L1-DCACHE-LOAD-MISSES", "PAPI_L2_TCA", "PAPI_L2_DCA"},
	L2Accesses:    {"PAPI_L2_TCA", "PAPI_L2_DCA", "PAPI_L1_TCM", "PAPI_L1_DCM"},
	L2Misses:      {"PAPI_L2_TCM", "PAPI_L2_DCM", "PAPI_L3_TCA", "PAPI_L3_DCA"},
	L3Accesses:    {"PAPI_L3_TCA", "PAPI_L3_DCA", "PAPI_L2_TCM", "PAPI_L2_DCM"},
	L3Misses:      {"PAPI_L3_TCM", "PAPI_L3_DCM"},
	TLBMisses:     {"PAPI_TLB_DM", "PAPI_TLB_TL", "PAPI_TLB_CM", "DTLB-LOAD-MISSES"},
}

// CounterMetric returns the metric that best measures a counter, or nil. A
// formula that merely mentions one, such as "(PAPI_FP_OPS/TIME)", does not.
func (t *Trial) CounterMetric(counter Counter) *Metric {
	for _, wanted := range counterNames[counter] {
		for _, m := range t.metrics {
			// Tools append qualifiers, as in "cycles:u" and "PAPI_TOT_CYC:Sum".
			if name, _, _ := strings.Cut(m.Name, ":"); strings.EqualFold(name, wanted) {
				return m
			}
		}
	}
	return nil
}
