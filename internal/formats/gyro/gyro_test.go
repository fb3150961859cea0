package gyro_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/gyro"
)

const ruled = `Field     Field     A         B         C         D         E         I/O       Full
Vel. Sum  Solve                                                       Calls     step
--------- --------- --------- --------- --------- --------- --------- --------- ---------
0.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00
1.000E+00 2.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 2.500E-01 4.000E+00 8.125E-01
1.500E+00 2.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 0.000E+00 4.000E+00 8.750E-01
`

const cgyro = `Setup time
      input    str_init     nl_init
      0.010       1.500       0.250
Run time
        str     nl_comm       TOTAL
      3.000       1.500       4.250
      3.000       1.000       4.000
`

const early = ` NL        NL_tr     STEP      ELAPSED   RUNTIME
 --------- --------- --------- --------- ---------
 1.000E+00 5.000E-01 2.000E+00 2.000E+00 2.000E+00
 1.000E+00 5.000E-01 2.000E+00 2.000E+00 4.000E+00
`

func TestLayouts(t *testing.T) {
	for _, c := range []struct{ content, facts string }{
		{ruled, `
			tree | 0 | Full step => Field Vel. Sum | | exclusive | 2.5
			tree | 0 | Full step                   | | exclusive | 1.25
			flat | 0 | A                           | | calls     | 2`},
		{ruled + ruled, `flat | 0 | Full step | | inclusive | 16`},
		{cgyro, `
			tree | 0 | nl_init          | | inclusive | 0.25
			tree | 0 | nl_init          | | calls     | 1
			tree | 0 | TOTAL            | | exclusive | 0
			tree | 0 | TOTAL => nl_comm | | inclusive | 2.5`},
		{early, `
			tree | 0 | RUNTIME          | | inclusive | 4
			tree | 0 | RUNTIME => NL_tr | | inclusive | 1
			flat | 0 | STEP             | | inclusive | absent`},
	} {
		formattest.CheckTable(t, formattest.Read(t, gyro.Reader, formattest.Text("timing", c.content)), c.facts)
	}
}

func TestDamage(t *testing.T) {
	for content, want := range map[string]string{
		strings.Replace(ruled, "2.500E-01", "1.295E+09", 1): `timing:5: "I/O Calls" has 1.295e+09 s in an interval of 4 s`,
		strings.Replace(cgyro, "3.000", "*****", 1):         `timing:6: the time of "str" was too wide`,
		strings.Replace(cgyro, "3.000", "3,000", 1):         `timing:6: "3,000" has a decimal comma`,
		cgyro + "      3.000\n":                             "timing:8: the row is cut short",
		cgyro + ruled:                                       "timers differ",
		formattest.Before(cgyro, "      3.000"):             "before the first interval",
	} {
		formattest.CheckComplaint(t, gyro.Reader, want, formattest.Text("timing", content))
	}
}

func TestSavedAndCut(t *testing.T) {
	for _, content := range []string{ruled, cgyro, early} {
		formattest.CheckText(t, gyro.Reader, "timing", content)
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, gyro.Reader, "timing", ruled, cgyro, early) }
