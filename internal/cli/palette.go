package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/colours"
	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/internal/record/ledger"
)

// paletteFlags colour the phases of a time series.
type paletteFlags struct {
	colours []string
	cactus  string
	noMarks bool
}

func (f *paletteFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.colours, "phase-color", nil, "colour a phase, as `PHASE=COLOUR`: a name, or \"R G B\" from 0 to 255; repeatable")
	cmd.Flags().StringVar(&f.cactus, "cactus", "", "take the colours from the PAPI:: lines of this Cactus parameter `FILE`")
	cmd.Flags().BoolVar(&f.noMarks, "no-marks", false, "do not colour the time series by phase")
}

// palette only warns of mistakes: no job that has waited for its nodes should fail for a colour.
func (f *paletteFlags) palette(cmd *cobra.Command) (p timeseries.Palette) {
	var faults []error
	if f.cactus != "" {
		skipped, err := colours.ReadCactus(&p, formats.NewFile(f.cactus))
		faults = append(faults, append(skipped, err)...)
	}
	for _, setting := range f.colours {
		if phase, colour, found := strings.Cut(setting, "="); found {
			faults = append(faults, colours.Set(&p, strings.TrimSpace(phase), colour))
		} else {
			faults = append(faults, errors.New("--phase-color takes PHASE=COLOUR, as in evol=red"))
		}
	}
	if rank, _ := ledger.RankFromLauncher(); rank == 0 { // one speaks for all
		for _, fault := range faults {
			if fault != nil {
				notify(cmd, "warning: %v (the usual colours stand)", fault)
			}
		}
	}
	p.Off = p.Off || f.noMarks
	return p
}
