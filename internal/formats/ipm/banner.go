package ipm

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A banner is a block for the whole run and, perhaps, one for each region. Rules
// of # close the blocks, and lines of the program may come between.
type banner struct {
	metadata map[string]string
	whole    *region
	regions  []*region          // the outermost
	byPath   map[string]*region // all
	blocks   int                // that were read to their end

	// The open block.
	current   *region // nil between blocks
	ancestors []string
	table     table
}

type table uint8

const (
	noTable table = iota
	statisticsTable
	functionsTable
)

var (
	headerKey   = lazyregexp.New(`(?:^|\s)(start|stop|host|wallclock|mpi_tasks|omp_thrds|files|%[\w/]+|mem \[GB\]|gbytes|gflop/sec) +:`)
	commandLine = lazyregexp.New(`^(?:command|code) +:(.*)`)
	regionLine  = lazyregexp.New(`^region +: *(?:'(.*)'|(.*?) *\[ntasks\].*)$`)
	quotedName  = lazyregexp.New(`'(.*?)' +->`)
	counterName = lazyregexp.New(`^[A-Z0-9]+_\w+$`)

	// statistics gives the log's names for the rows of a block.
	statistics = map[string]string{"wallclock": wallTime, "user": "utime", "system": "stime", "mpi": "mtime", "MPI": "mtime"}
)

func readBanner(file *formats.File, b *builder) error {
	var found *banner
	rule := "" // as wide as its first line
	damage := file.ReadReport(func(lines *formats.Lines) error {
		for lines.Next() {
			text := strings.TrimSpace(lines.Text())
			switch {
			case strings.HasPrefix(text, "##IPMv") && found != nil:
				b.t.Warn("%v", lines.Errorf("another run's banner starts here, and is left out"))
				return nil
			case strings.HasPrefix(text, "##IPMv"):
				found, rule = newBanner(strings.Trim(text[len("##IPMv"):], "#")), strings.Repeat("#", len(text))
			case found != nil && strings.HasPrefix(text, "#") && lines.Cut() && text != rule:
				return lines.Errorf("%w within the banner", errCut)
			case found != nil && strings.HasPrefix(text, "#"):
				if err := found.readLine(text); err != nil {
					return lines.Errorf("%w", err)
				}
			}
		}
		if found == nil {
			return lines.Errorf("there is neither a line ##IPMv nor an element <%s>", rootElement)
		}
		if found.current != nil {
			return lines.Errorf("%w within the banner", errCut)
		}
		return nil
	})
	if found == nil || found.blocks == 0 {
		return cmp.Or(damage, file.Errorf("%w within the banner", errCut))
	}
	if err := found.addTo(b); err != nil && damage == nil {
		return file.Errorf("%w", err)
	}
	return damage
}

func newBanner(version string) *banner {
	whole := newRegion(outsideName)
	return &banner{metadata: map[string]string{"ipm_version": version}, byPath: map[string]*region{}, whole: whole, current: whole}
}

func (b *banner) readLine(text string) error {
	if strings.HasPrefix(text, "#####") {
		return b.closeBlock()
	}
	text = strings.TrimRight(strings.TrimPrefix(text[1:], " "), " ")
	if match := regionLine.FindStringSubmatch(text); match != nil {
		b.current, b.ancestors, b.table = newRegion(match[1]+match[2]), nil, noTable
		if b.current.label == "*" || b.current.label == "" { // before IPM 2, the whole run
			b.current = b.whole
		}
		return nil
	}
	switch {
	case b.current == nil || text == "":
	case strings.HasPrefix(text, "nesting "):
		for _, match := range quotedName.FindAllStringSubmatch(text, -1) {
			if match[1] != "ipm_main" {
				b.ancestors = append(b.ancestors, match[1])
			}
		}
	case strings.Contains(text, "[total]"):
		b.table = statisticsTable
	case strings.Contains(text, "[time]"):
		b.table = functionsTable
	case b.table == statisticsTable:
		return b.readStatistic(text)
	case b.table == functionsTable:
		return b.readFunction(text)
	default:
		b.readPairs(text)
	}
	return nil
}

func (b *banner) readPairs(text string) {
	if match := commandLine.FindStringSubmatch(text); match != nil {
		b.metadata["cmdline"] = strings.TrimSpace(match[1])
		return
	}
	keys := headerKey.FindAllStringSubmatchIndex(text, -1)
	for i, key := range keys {
		end := len(text)
		if i+1 < len(keys) {
			end = keys[i+1][0]
		}
		b.metadata[text[key[2]:key[3]]] = strings.TrimSpace(text[key[1]:end])
	}
}

// readStatistic reads a row's total. An indented row is a share or a count of calls.
func (b *banner) readStatistic(text string) (err error) {
	fields := strings.Fields(strings.Replace(text, ":", " ", 1))
	if len(fields) < 2 || text[0] == ' ' {
		return nil
	}
	var total float64
	switch name := fields[0]; {
	case statistics[name] != "":
		b.current.values[statistics[name]], err = formats.ParsePrinted(fields[1])
	case name == "entries":
		total, err = formats.ParsePrinted(fields[1])
		b.current.exits = optional{total, true}
	case counterName.MatchString(name):
		total, err = formats.ParsePrinted(fields[1])
		b.current.setCounter(name, total)
	}
	return err
}

func (b *banner) readFunction(text string) error {
	fields := strings.Fields(text)
	if len(fields) < 4 {
		return errors.New("the row is not a function's name, time, count and share")
	}
	seconds, err := formats.ParsePrinted(fields[1])
	if err != nil {
		return err
	}
	count, err := formats.ParsePrinted(fields[2])
	b.current.functions = append(b.current.functions, function{name: fields[0], seconds: seconds, count: count})
	return err
}

// closeBlock hangs a region below its ancestors, whose own blocks may come later.
func (b *banner) closeBlock() error {
	block := b.current
	if b.current = nil; block != nil {
		b.blocks++
	}
	if block == nil || block == b.whole {
		return nil
	}
	if len(b.ancestors) >= maxDepth {
		return fmt.Errorf("regions are nested over the limit of %d deep", maxDepth)
	}
	siblings, path := &b.regions, ""
	var place *region
	for _, label := range append(b.ancestors, block.label) {
		path += "\n" + label
		if place = b.byPath[path]; place == nil {
			place = newRegion(label)
			b.byPath[path], *siblings = place, append(*siblings, place)
		}
		siblings = &place.children
	}
	block.children = place.children
	*place = *block
	return nil
}

// addTo makes one thread of the sums over ranks.
func (b *banner) addTo(to *builder) error {
	ranks, _, _ := strings.Cut(b.metadata["mpi_tasks"], " ")
	b.metadata[wellknown.SummedRanksKey] = ranks
	if _, ok := b.whole.values[wallTime]; !ok {
		longest, _, _ := strings.Cut(b.metadata["wallclock"], " ")
		seconds, err := formats.ParsePrinted(longest)
		count, countErr := formats.ParsePrinted(ranks)
		if err != nil || countErr != nil {
			return errors.New("the banner has no wallclock")
		}
		b.whole.values[wallTime] = seconds * count
		to.t.Warn("the banner has no totals, so the time is its wallclock times its %s tasks; IPM_REPORT=full gives more", ranks)
	}
	b.regions = roots(b.whole, b.regions, b.metadata["ipm_version"])
	to.t.Metadata = b.metadata
	th, covered := to.t.AddThread(trial.ThreadID{}), 0.0
	for _, r := range b.regions {
		to.addRegion(th, trial.None, r)
		covered += r.values[wallTime]
	}
	// A banner has no last line, so only the sum shows that a block is missing. Times have two decimals.
	if whole := b.whole.values[wallTime]; covered < 0.95*whole-0.01*float64(len(b.regions)) {
		to.t.Incomplete = true
		to.t.Warn("the banner's regions cover only %.4g of the run's %.4g seconds", covered, whole)
	}
	return nil
}
