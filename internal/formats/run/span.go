package run

import (
	"time"

	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/record/ledger"
)

// Whole returns the process's ledger with what was not recorded too, if it is fresh from the spool.
func (p Process) Whole() ledger.Image {
	if p.whole != nil {
		return *p.whole
	}
	return p.Image
}

// length returns how much of the process's life its values cover.
func (p Process) length() time.Duration {
	if p.Recording.Clipped {
		return p.Recording.Length
	}
	return p.Sampling.Life
}

// wasMissed is true of a process that ran wholly outside the recorded span, unless it is a rank or has a halt to report.
func (p Process) wasMissed() bool {
	return p.Recording.Clipped && p.Recording.Length == 0 && p.Ranks == 0 && !p.StandIn && !p.Halted()
}

// A recording gathers what the nodes say of the part of the run that they recorded.
type recording struct {
	clipped, paused bool
	from, until     time.Duration
	longest         time.Duration // of any process that was clipped
	longestRank     time.Duration
}

func (r *recording) add(p *Part) {
	r.from, r.until = max(r.from, p.RecordedFrom), max(r.until, p.RecordedUntil)
	for _, own := range p.Processes {
		if own.Recording.Clipped {
			r.clipped, r.paused, r.longest = true, r.paused || own.Recording.Paused, max(r.longest, own.length())
		}
		if own.Ranks > 0 && !own.StandIn {
			r.longestRank = max(r.longestRank, own.length())
		}
	}
}

// describeSpan says what was recorded, unless that is all.
func (b *builder) describeSpan() {
	r := b.recording
	if !r.clipped {
		if b.run.Delay > 0 && b.recorded {
			b.t.Warn("--delay had no effect, since stint could not run beside the program")
		}
		return
	}
	span := recorded.Span{Length: r.longest.Seconds(), From: r.from.Seconds(), Until: r.until.Seconds(), Paused: r.paused}
	if r.paused && r.longestRank > 0 {
		span.Length = r.longestRank.Seconds()
	}
	if r.until > 0 { // a launcher has started before the first program
		span.Length = min(span.Length, (r.until - r.from).Seconds())
	}
	if b.run.Delay > 0 && r.from == 0 {
		span.From = b.run.Delay.Seconds()
		b.t.Warn("nothing was recorded, since the program has not run for as long as the --delay of %v", b.run.Delay)
	}
	span.Store(b.t)
}
