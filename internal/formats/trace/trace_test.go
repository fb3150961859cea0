package trace_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/trial"
)

const a, b, c trace.Region = 0, 1, 2

func newProfile() *trace.Profile {
	p := trace.NewProfile(trial.FullTree, 1)
	for _, name := range []string{"a", "b", "c"} {
		p.Define(trial.Region{Name: name})
	}
	return p
}

func check(t *testing.T, p *trace.Profile, f *trace.Fold, warning, facts string) {
	t.Helper()
	p.Add(trace.Thread{}, f)
	tr := p.Finish()
	if err := tr.Finish(); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(tr.Warnings, "\n"); !strings.Contains(got, warning) || warning == "" && got != "" {
		t.Errorf("got the warnings %q, want %q", got, warning)
	}
	formattest.CheckTable(t, tr, facts)
}

func span(region trace.Region, start, end int64) trace.Span {
	return trace.Span{Start: start, End: end, Region: region}
}

func TestNesting(t *testing.T) {
	for name, test := range map[string]struct {
		spans          []trace.Span
		warning, facts string
	}{
		"callees first, and recursion": {[]trace.Span{span(a, 20, 30), span(b, 0, 50), span(a, 0, 100), span(c, 100, 110)}, "", `
			tree | 0 | a => b => a | | inclusive | 10
			flat | 0 | a           | | inclusive | 100
			flat | 0 | a           | | exclusive | 60
			tree | 0 | c           | | calls     | 1`},
		"rounding": {[]trace.Span{span(a, 0, 100), span(b, 50, 101), span(c, 100, 120)}, "", `
			tree | 0 | a => b | | inclusive | 51
			tree | 0 | c      | | inclusive | 20`},
		"overlap": {[]trace.Span{span(a, 0, 100), span(b, 50, 150)}, "1 call starting within another", `
			tree | 0 | a | | exclusive | 100
			tree | 0 | b | | exclusive | 100`},
		"kernels": {[]trace.Span{{Start: 0, End: 100, Region: b, Leaf: true}, span(a, 0, 100), {Start: 10, End: 20, Region: c, Leaf: true}}, "", `
			tree | 0 | a => b | | exclusive | 100
			tree | 0 | a => c | | exclusive | 10
			tree | 0 | a      | | exclusive | 0`},
		"unfinished": {[]trace.Span{span(a, 0, trace.Unfinished), span(b, 10, 40), span(c, 20, trace.Unfinished), span(b, 50, 60)}, "lacks the end of 1 call", `
			tree | 0 | a           | | inclusive | 60
			tree | 0 | a => b      | | calls     | 2
			tree | 0 | a => b => c | | inclusive | 20`},
	} {
		t.Run(name, func(t *testing.T) {
			p, f := newProfile(), trace.NewFold()
			if err := p.Replay(test.spans, 1, f); err != nil {
				t.Fatal(err)
			}
			check(t, p, f, test.warning, test.facts)
		})
	}
}

func TestLeavesThatDoNotMatch(t *testing.T) {
	f := trace.NewFold()
	if err := errors.Join(f.Enter(0, a), f.Enter(10, b)); err != nil {
		t.Fatal(err)
	}
	f.Leave(20, c)
	f.Leave(30, a)
	check(t, newProfile(), f, "do not match for 2 calls", `
		tree | 0 | a      | | inclusive | 30
		tree | 0 | a => b | | inclusive | 20`)
}

func TestAClockThatGoesBack(t *testing.T) {
	f := trace.NewFold()
	if err := f.Enter(10, a); err != nil {
		t.Fatal(err)
	}
	f.Leave(5, a)
	check(t, newProfile(), f, "goes back during 1 call", `tree | 0 | a | | inclusive | 0`)
}

func TestDepthIsLimited(t *testing.T) {
	f := trace.NewFold()
	for depth := 1; depth <= trace.MaxDepth+1; depth++ {
		if err := f.Enter(0, a); errors.Is(err, formats.ErrOverLimit) != (depth > trace.MaxDepth) {
			t.Fatalf("at the depth %d: %v", depth, err)
		}
	}
}
