package cli

import (
	"errors"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/curve"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/launch"
	"github.com/stint/stint/internal/ledger"
	"github.com/stint/stint/internal/web"
	"github.com/stint/stint/trial"
)

// perfometerPort is the one that Cactus's users know.
const perfometerPort = 3545

// liveFlags let a browser watch `stint run`.
type liveFlags struct {
	addressFlags
	paletteFlags
	live, wait bool
}

func (f *liveFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.live, "live", false, "serve a page that plots the program as it runs")
	cmd.Flags().BoolVar(&f.wait, "wait", false, "the same, and hold the program until a viewer connects")
	f.addressFlags.add(cmd, perfometerPort, "the `PORT` for --live; 0 takes a free one")
	f.paletteFlags.add(cmd)
}

func (f *liveFlags) apply(cmd *cobra.Command, options *launch.Options) {
	options.Palette = f.palette(cmd)
	if !f.live && !f.wait {
		return
	}
	if !cmd.Flags().Changed("checkpoint") {
		options.Checkpoint = launch.LiveCheckpoint
	}
	options.Live = func(folder string) (ready <-chan struct{}, stop func()) { return f.serve(cmd, folder) }
}

// serve turns every failure into a warning, since the program must run whatever becomes of the page.
func (f *liveFlags) serve(cmd *cobra.Command, folder string) (ready <-chan struct{}, stop func()) {
	reopen := func() (*trial.Trial, error) { return new(dataFlags).reopen([]string{folder}) }
	site := web.New([]web.Run{{Name: folder, Source: []string{folder}, Folder: folder, Reopen: reopen}}, web.Options{Fleeting: true})
	server, err := web.Serve(site, f.host, int(f.port))
	if errors.Is(err, syscall.EADDRINUSE) {
		notify(cmd, "warning: port %d is busy, so a free one is used", f.port)
		server, err = web.Serve(site, f.host, 0)
	}
	if err != nil {
		notify(cmd, "warning: there is no live page: %v; stint view and stint top can still attach", err)
		return nil, func() {}
	}
	if f.wait {
		notify(cmd, "waiting for a viewer at %s", server.URL())
		ready = server.Viewed()
	} else {
		notify(cmd, "live at %s", server.URL())
	}
	adviseOnReach(cmd, server)
	return ready, func() {
		site.SeeOff()
		server.Close()
	}
}

// paletteFlags colour the phases of a curve.
type paletteFlags struct {
	colours []string
	cactus  string
	noMarks bool
}

func (f *paletteFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.colours, "phase-color", nil, "colour a phase, as `PHASE=COLOUR`: a name, or \"R G B\" from 0 to 255; repeatable")
	cmd.Flags().StringVar(&f.cactus, "cactus", "", "take the colours from the PAPI:: lines of this Cactus parameter `FILE`")
	cmd.Flags().BoolVar(&f.noMarks, "no-marks", false, "do not colour the curve by phase")
}

// palette only warns of mistakes: no job that has waited for its nodes should fail for a colour.
func (f *paletteFlags) palette(cmd *cobra.Command) (p curve.Palette) {
	var faults []error
	if f.cactus != "" {
		skipped, err := p.ReadCactus(formats.NewFile(f.cactus))
		faults = append(faults, append(skipped, err)...)
	}
	for _, setting := range f.colours {
		if phase, colour, found := strings.Cut(setting, "="); found {
			faults = append(faults, p.Set(strings.TrimSpace(phase), colour))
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
