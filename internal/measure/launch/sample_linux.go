package launch

import (
	"github.com/stint/stint/internal/measure/perfsample"
)

func (s *session) samples() bool { return !s.NoSample && s.member != nil && s.launcher == nil }

// wakeSampler spares the command the wait for it.
func (s *session) wakeSampler() {
	if s.samples() && s.runtime.SampleFromOutside {
		perfsample.Wake(s.member.Dir())
	}
}

// sampleFromOutside has the heir sample the command, if libstint cannot do so from within.
// For the programs that the command starts, libstint makes the same request.
func (s *session) sampleFromOutside(pid int) {
	switch {
	case !s.samples() || !s.runtime.SampleFromOutside:
	case s.runtime.Unbuilt && perfsample.Check() != nil:
		s.member.Warn(s.program + " was not sampled, since libstint could not be built and the kernel refuses perf events: see stint doctor")
	case !perfsample.Request(s.member.Dir(), pid, s.program):
		s.member.Warn(s.program + " was not sampled, since stint's process for that did not answer")
	}
}
