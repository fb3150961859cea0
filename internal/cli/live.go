package cli

import (
	"errors"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/measure/launch"
	"github.com/stint/stint/internal/ui/web"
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

func (f *liveFlags) check(cmd *cobra.Command) error {
	if !f.live && !f.wait && (cmd.Flags().Changed("port") || cmd.Flags().Changed("listen")) {
		return usageErrorf("--port and --listen say where --live serves its page; add --live")
	}
	return nil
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
	follow := func() (*trial.TimeSeries, bool) { return run.Follow(folder) }
	site := web.New([]web.Run{{Name: folder, Source: []string{folder}, Reopen: reopen, Follow: follow}}, web.Options{Fleeting: true})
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
