package launch

import (
	"os/exec"

	"github.com/stint/stint/internal/perfsample"
)

func (s *session) samples() bool { return !s.NoSample && s.member != nil && s.launcher == nil }

// startSampled starts the command, and samples it from here if libstint cannot do so from within.
func (s *session) startSampled() (cmd *exec.Cmd, failure *StartError) {
	if !s.samples() || !s.runtime.SampleFromOutside {
		return s.start()
	}
	var err error
	s.sampler, err = perfsample.Start(s.standIn.Stacks(), func() (pid int) {
		if cmd, failure = s.start(); failure != nil {
			return 0
		}
		return cmd.Process.Pid
	})
	switch {
	case failure != nil:
		s.sampler.Stop()
	case err != nil && s.runtime.Unbuilt:
		_ = s.standIn.Warn(s.program + " was not sampled, since libstint could not be built and the kernel refuses perf events: see stint doctor")
	case err != nil:
		// Through the ledger, a thousand ranks say it once. A stand-in has room to spare.
		_ = s.standIn.Warn(s.program + " is a Go or static program, and could not be sampled from outside: " + err.Error())
	}
	return cmd, failure
}
