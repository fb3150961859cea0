package pprof

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// With debug=1, Go writes a profile as text: a heading, then each sample's values and
// addresses, with its frames in comments. pprof's library skips the comments, and so the names.
var (
	goHeading = lazyregexp.New(`^\s*(?:--- (?:contention|mutex):|(\S+) profile: total (\d+)|heap profile: \d+: \d+ \[(\d+): \d+\] @ heap/(\d+))\s*$`)
	goSetting = lazyregexp.New(`^(cycles/second|sampling period)=(\d+)$`)
	goSample  = lazyregexp.New(`^(\d[\d :\[\]]*)@(?: +0x[0-9a-f]+)*$`)
	goFrame   = lazyregexp.New(`^#\s+0x([0-9a-f]+)(?:\s+(.+?)\+0x[0-9a-f]+\s+(.*):\d+)?$`)
)

// isGoText asks for a frame, since other tools write the same headings over bare addresses.
func isGoText(head []byte) bool {
	if !bytes.Contains(head, []byte(" @ 0x")) {
		return false
	}
	headed := false
	for line := range bytes.Lines(head) {
		if headed = headed || goHeading.Match(line); headed && goFrame.Match(bytes.TrimSpace(line)) {
			return true
		}
	}
	return false
}

type goParser struct {
	*profile.Profile
	locations map[string]*profile.Location // by the text of the frame
	settings  map[string]float64

	counted int   // the column that the heading adds up
	stated  int64 // and its sum
}

func readGoText(t *trial.Trial, file *formats.File) (*profile.Profile, error) {
	p := &goParser{Profile: &profile.Profile{}, locations: map[string]*profile.Location{}, settings: map[string]float64{}}
	err := file.ReadReport(func(lines *formats.Lines) error {
		for p.SampleType == nil && lines.Next() {
			p.readHeading(lines.Text())
		}
		damage := p.readSamples(t, lines)
		if damage == nil && lines.Next() {
			t.Warn("%v", lines.Errorf("a second profile starts here, and is left out"))
		}
		if len(p.Sample) == 0 {
			return damage
		}
		formats.WarnDamage(t, damage)
		return nil
	})
	if err != nil {
		return nil, err
	}
	switch len(p.SampleType) {
	case len(heapTypes):
		p.scaleHeap()
	case len(contentionTypes):
		p.scaleContention()
	}
	return p.Profile, nil
}

// These are in the order of the text's columns, and named as in Go's protobuf.
var (
	heapTypes       = []string{"inuse_objects/count", "inuse_space/bytes", "alloc_objects/count", "alloc_space/bytes"}
	contentionTypes = []string{"delay/nanoseconds", "contentions/count"}
)

func (p *goParser) readHeading(line string) {
	match := goHeading.FindStringSubmatch(line)
	if match == nil {
		return
	}
	types := contentionTypes
	p.DefaultSampleType = "delay"
	p.stated, _ = strconv.ParseInt(match[2]+match[3], 10, 64) // 0 where there is none
	if name := match[1]; name != "" {
		types, p.DefaultSampleType = []string{name + "/count"}, name
	} else if twice, err := strconv.ParseInt(match[4], 10, 64); err == nil {
		types, p.DefaultSampleType, p.counted = heapTypes, "inuse_space", 2
		p.Period, p.PeriodType = twice/2, &profile.ValueType{Unit: "bytes"}
	}
	for _, both := range types {
		slash := strings.LastIndexByte(both, '/')
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: both[:slash], Unit: both[slash+1:]})
	}
}

// readSamples stops before a second heading. It leaves out a sample whose frames may be cut short.
func (p *goParser) readSamples(t *trial.Trial, lines *formats.Lines) (damage error) {
	var sum int64
	open := false // no blank line has ended the last sample
	for lines.Next() {
		line := strings.TrimSpace(lines.Text())
		if goHeading.MatchString(line) {
			lines.Unread()
			break
		}
		sample, frame, setting := goSample.FindStringSubmatch(line), goFrame.FindStringSubmatch(line), goSetting.FindStringSubmatch(line)
		switch {
		case sample != nil:
			values, ok := wholeNumbers(sample[1])
			if !ok || len(values) != len(p.SampleType) {
				return lines.Errorf("%.40q is not the %d values of a sample", sample[1], len(p.SampleType))
			}
			p.Sample, sum, open = append(p.Sample, &profile.Sample{Value: values}), sum+values[p.counted], true
		case frame != nil && len(p.Sample) > 0:
			p.addFrame(frame[0], frame[1], frame[2], frame[3])
			open = true
		case setting != nil:
			p.settings[setting[1]], _ = strconv.ParseFloat(setting[2], 64) // digits
		case line == "":
			open = false
		case lines.Cut():
			damage = lines.Errorf("the file is cut short")
		case open && !strings.HasPrefix(line, "# labels:"):
			t.Warn("%v", lines.Errorf("not a frame; the line is left out"))
		}
	}
	if open && lines.Cut() {
		p.Sample, damage = p.Sample[:len(p.Sample)-1], lines.Errorf("the file is cut short")
	}
	if damage == nil && sum < p.stated {
		return lines.Errorf("the samples count %d, not %d: the file is cut short", sum, p.stated)
	}
	return damage
}

func wholeNumbers(text string) (values []int64, ok bool) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		value, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}

func (p *goParser) addFrame(text, address, name, file string) {
	if address == "0" { // the place of a stack that the runtime did not record
		return
	}
	if p.locations[text] == nil {
		function := &profile.Function{Name: cmp.Or(name, "0x"+address), Filename: file}
		p.locations[text] = &profile.Location{Line: []profile.Line{{Function: function}}}
	}
	sample := p.Sample[len(p.Sample)-1]
	sample.Location = append(sample.Location, p.locations[text])
}

// scaleHeap divides by the chance that an allocation was sampled, as Go does for its protobuf.
func (p *goParser) scaleHeap() {
	for _, sample := range p.Sample {
		for pair := range slices.Chunk(sample.Value, 2) {
			if objects, size := float64(pair[0]), float64(pair[1]); p.Period > 1 && objects > 0 && size > 0 {
				scale := 1 / (1 - math.Exp(-size/objects/float64(p.Period)))
				pair[0], pair[1] = int64(objects*scale), int64(size*scale)
			}
		}
	}
}

// scaleContention turns cycles into time. Today's Go has already multiplied the values by the
// sampling period, so that it divides every count. Older versions left that to the reader.
func (p *goParser) scaleContention() {
	period := max(int64(p.settings["sampling period"]), 1)
	if !slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool { return s.Value[1]%period != 0 }) {
		period = 1
	}
	perNanosecond := p.settings["cycles/second"] / 1e9
	if perNanosecond == 0 {
		perNanosecond, p.SampleType[0].Unit = 1, "cycles"
	}
	for _, sample := range p.Sample {
		sample.Value[0] = int64(float64(sample.Value[0]) * float64(period) / perNanosecond)
		sample.Value[1] *= period
	}
}
