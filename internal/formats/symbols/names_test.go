package symbols

import "testing"

func TestSourceName(t *testing.T) {
	for _, c := range []struct {
		symbol  string
		fortran bool
		want    string
	}{
		{"solve.constprop.0.isra.0", false, "solve"},
		{"solve.cold", false, "solve"},
		{"memcpy@@GLIBC_2.14", false, "memcpy"},
		{"_ZN4mesh6refineEi.part.0", false, "mesh::refine(int)"},
		{"_ZN4mesh6refineEi._omp_fn.2", false, "mesh::refine(int)._omp_fn.2"},
		{"main.(*Grid).Relax", false, "main.(*Grid).Relax"},
		{"__grid_MOD_relax", false, "grid::relax"},
		{"__grid_MOD_relax._omp_fn.0", true, "grid::relax._omp_fn.0"},
		{"grid_mp_relax_", true, "grid::relax"},
		{"_QMgridPrelax", true, "grid::relax"},
		{"_QPadvance", true, "advance"},
		{"advance_", true, "advance"},
		{"inner.3", true, "inner"},
		{"advance_", false, "advance_"},
	} {
		if got := sourceName(c.symbol, c.fortran); got != c.want {
			t.Errorf("%s is %q, want %q", c.symbol, got, c.want)
		}
	}
}
