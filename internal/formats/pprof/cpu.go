package pprof

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// pprof's library reads binary CPU profiles too, but not symbolized ones. It also
// takes a cut file for a whole one, and drops a real caller that every sample has.

const (
	headerWords = 5
	javaVersion = 1
)

// words are a CPU profile's numbers, in the target's size and byte order.
type words struct {
	data  []byte
	size  int
	order binary.ByteOrder
}

func (w words) len() int { return len(w.data) / w.size }

func (w words) at(i int) uint64 {
	if w.size == 4 {
		return uint64(w.order.Uint32(w.data[4*i:]))
	}
	return w.order.Uint64(w.data[8*i:])
}

func cpuHeader(data []byte) (words, bool) {
	for _, size := range []int{8, 4} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			if w := (words{data, size, order}); w.len() >= headerWords && w.at(0) == 0 && w.at(1) == 3 && w.at(2) <= javaVersion {
				return w, true
			}
		}
	}
	return words{}, false
}

// A cutError comes with the samples before its offset.
type cutError int

func (offset cutError) Error() string {
	return fmt.Sprintf("offset %d: the file is cut short, or the program did not stop its profiler", int(offset))
}

// readSamples returns the offset after the trailer, or that of the first record
// that is not whole. Every address but the leaf's is lessened by back.
func readSamples(p *profile.Profile, w words, back uint64) (offset int, ended bool) {
	locations := map[uint64]*profile.Location{}
	next := headerWords
	for next+2 <= w.len() && w.at(next+1) <= uint64(w.len()-next-2) {
		count, depth := w.at(next), int(w.at(next+1))
		first := next + 2
		if next = first + depth; count == 0 && depth == 1 && w.at(first) == 0 {
			return next * w.size, true
		}
		sample := &profile.Sample{Value: []int64{int64(count)}, Location: make([]*profile.Location, depth)}
		for i := range depth {
			address := w.at(first + i)
			if i > 0 {
				address -= back
			}
			if sample.Location[i] = locations[address]; sample.Location[i] == nil {
				sample.Location[i] = &profile.Location{Address: address}
				locations[address], p.Location = sample.Location[i], append(p.Location, sample.Location[i])
			}
		}
		p.Sample = append(p.Sample, sample)
	}
	return next * w.size, false
}

func newCPUProfile() *profile.Profile {
	return &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
}

func parseCPU(content []byte) (*profile.Profile, error) {
	w, ok := cpuHeader(content)
	if !ok {
		return nil, errors.New("offset 0: not the header of a CPU profile")
	}
	p := newCPUProfile()
	offset, ended := readSamples(p, w, 1) // a return address may already lie in the next function
	p.Period, p.PeriodType = int64(w.at(3)), &profile.ValueType{Type: "cpu", Unit: "microseconds"}
	p.SampleType = append(p.SampleType, p.PeriodType)
	for _, sample := range p.Sample {
		sample.Value = append(sample.Value, sample.Value[0]*p.Period)
	}
	if !ended {
		return p, cutError(offset)
	}
	if err := p.ParseMemoryMap(bytes.NewReader(content[offset:])); err != nil {
		return nil, fmt.Errorf("offset %d: the list of mapped files: %w", offset, err)
	}
	return p, nil
}

var signalHandler = lazyregexp.New(`^(ProfileData::Add|\w+::(prof_handler|SignalHandler)|__restore|__pthread_sighandler|__kernel_rt_sigreturn)`)

// dropSignalFrames removes what some unwinders leave between the leaf and its
// caller: up to two frames that nearly all stacks share, and the leaf once more.
func dropSignalFrames(p *profile.Profile) {
	const fewest = 32
	for range 2 {
		shared := map[*profile.Location]int{}
		for _, sample := range p.Sample {
			if len(sample.Location) > 1 {
				shared[sample.Location[1]]++
			}
		}
		dropSecond(p, func(_, second *profile.Location) bool {
			if len(second.Line) > 0 {
				return signalHandler.MatchString(second.Line[0].Function.Name)
			}
			return len(p.Sample) >= fewest && shared[second] >= len(p.Sample)-len(p.Sample)/fewest
		})
	}
	dropSecond(p, func(leaf, second *profile.Location) bool { return second.Address+1 == leaf.Address })
}

func dropSecond(p *profile.Profile, drop func(leaf, second *profile.Location) bool) {
	for _, sample := range p.Sample {
		if len(sample.Location) > 1 && drop(sample.Location[0], sample.Location[1]) {
			sample.Location = slices.Delete(sample.Location, 1, 2)
		}
	}
}

// symbolTableAt returns the offset of the line that opens a symbolized profile, or -1.
func symbolTableAt(content []byte) int {
	at := bytes.Index(content, []byte("--- symbol\n"))
	if at > 0 && content[at-1] != '\n' {
		return -1
	}
	return at
}

// startAddress is what google-pprof appends to tell functions of one name apart.
var startAddress = lazyregexp.New(`<[0-9a-f]{8,16}>$`)

// parseSymbolized reads what google-pprof --raw writes: names by address, then
// the profile, whose addresses need no adjusting and whose period is lost.
func parseSymbolized(content []byte) (*profile.Profile, error) {
	table, rest, _ := bytes.Cut(content[max(0, symbolTableAt(content)):], []byte("\n---\n"))
	_, body, _ := bytes.Cut(rest, []byte("\n")) // the line "--- profile"
	w, ok := cpuHeader(body)
	if !ok {
		return nil, fmt.Errorf("offset %d: no CPU profile follows the symbols", len(content)-len(body))
	}
	p := newCPUProfile()
	offset, ended := readSamples(p, w, 0)
	names := map[uint64]string{}
	for line := range strings.Lines(string(table)) {
		line = strings.TrimSpace(line)
		field, name, _ := strings.Cut(line, " ")
		if address, err := strconv.ParseUint(field, 0, 64); err == nil {
			names[address] = name
		} else if binary, ok := strings.CutPrefix(line, "binary="); ok {
			p.Mapping = []*profile.Mapping{{File: binary}}
		}
	}
	for _, location := range p.Location {
		location.Line = inlinedLines(names[location.Address])
	}
	if !ended && offset < len(body) {
		return p, cutError(len(content) - len(body) + offset)
	}
	return p, nil
}

// inlinedLines splits "outer--inner" into lines, innermost first.
func inlinedLines(names string) (lines []profile.Line) {
	const decrement, standIn = "operator--", "operator\x00"
	for name := range strings.SplitSeq(strings.ReplaceAll(names, decrement, standIn), "--") {
		if name = startAddress.ReplaceAllString(strings.ReplaceAll(name, standIn, decrement), ""); name != "" {
			lines = append(lines, profile.Line{Function: &profile.Function{Name: name}})
		}
	}
	slices.Reverse(lines)
	return lines
}
