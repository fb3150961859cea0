package perf

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// perf script prints those of these fields that -F chooses, always in this order:
//
//	command pid/tid [cpu] misc time: period event: trace address symbol+offset (module)
//
// A call chain follows on lines of its own, each of which starts with a tab. Nothing is quoted,
// so where the time and the event are left out, only a number's width tells what it is.
const periodWidth, addressWidth = 10, 16

// A heading is the first line of a sample.
type heading struct {
	command, event []byte
	task           taskID
	period         uint64
	hasPeriod      bool
	timed          bool
	frame          []byte // from the address on, in a sample without a chain
}

// A word is a field of a line. Its width includes the spaces before it.
type word struct {
	text       []byte
	start, end int
	width      int
}

func splitWords(words []word, line []byte) []word {
	const most = 256 // no field that matters comes later
	for at := 0; at < len(line) && len(words) < most; {
		last := at
		for at < len(line) && isBlank(line[at]) {
			at++
		}
		start := at
		for at < len(line) && !isBlank(line[at]) {
			at++
		}
		if at > start {
			words = append(words, word{line[start:at], start, at, at - last})
		}
	}
	return words
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNumber(text []byte) bool {
	return len(text) > 0 && !slices.ContainsFunc(text, func(c byte) bool { return !isDigit(c) })
}

func isHex(text []byte) bool {
	return 0 < len(text) && len(text) <= addressWidth && !slices.ContainsFunc(text, func(c byte) bool { return !isDigit(c) && (c < 'a' || c > 'f') })
}

func (w word) isAddress() bool { return w.width > addressWidth && isHex(w.text) }

func (w word) isTime() bool {
	text, ends := bytes.CutSuffix(w.text, []byte(":"))
	point := bytes.IndexByte(text, '.')
	return ends && point > 0 && isNumber(text[:point]) && isNumber(text[point+1:])
}

func (w word) isEvent() bool {
	return len(w.text) > 1 && w.text[len(w.text)-1] == ':' && !isDigit(w.text[0])
}

func parseHeading(line []byte, words []word) (h heading) {
	h.task = taskID{unknownPID, 0}
	before, after := words, words[len(words):]
	if at := slices.IndexFunc(words, word.isTime); at >= 0 {
		before, after, h.timed = words[:at], words[at+1:], true
		if len(after) > 0 && (len(after) > 1 && after[1].isEvent() && !after[0].isAddress() || after[0].width <= addressWidth) && h.takePeriod(after[0]) {
			after = after[1:]
		}
	} else {
		if at := slices.IndexFunc(words, func(w word) bool { return w.isEvent() || w.isAddress() }); at >= 0 {
			before, after = words[:at], words[at:]
		}
		if n := len(before); n > 0 && before[n-1].width-min(n-1, 1) >= periodWidth && h.takePeriod(before[n-1]) {
			before = before[:n-1]
		}
	}
	if len(after) > 0 && (after[0].isEvent() || bytes.HasPrefix(after[0].text, []byte("PERF_RECORD_"))) {
		h.event, after = bytes.TrimSuffix(after[0].text, []byte(":")), after[1:]
	}
	if before = h.takeTask(before); len(before) > 0 {
		h.command = line[before[0].start:before[len(before)-1].end]
	}
	// The address of the data, or a tracepoint's fields, may come before that of the instruction.
	for _, w := range slices.Backward(after) {
		if w.isAddress() {
			h.frame = line[w.start:]
			return h
		}
	}
	if len(after) > 1 && h.timed && isHex(after[0].text) && bytes.HasSuffix(line, []byte(")")) { // its spaces were squeezed on the way
		h.frame = line[after[0].start:]
	}
	return h
}

func (h *heading) takePeriod(w word) bool {
	if h.hasPeriod = isNumber(w.text); h.hasPeriod {
		h.period, _ = strconv.ParseUint(string(w.text), 10, 64) // the largest, if it is too long
	}
	return h.hasPeriod
}

// takeTask finds the ids, which only the CPU, the flags and the date follow, and returns the command's words.
func (h *heading) takeTask(words []word) []word {
	for at, w := range slices.Backward(words) {
		first, second, both := bytes.Cut(w.text, []byte("/"))
		if !isNumber(bytes.TrimPrefix(first, []byte("-"))) || both && !isNumber(bytes.TrimPrefix(second, []byte("-"))) {
			continue
		}
		if slices.ContainsFunc(words[at+1:], func(w word) bool { return !w.isCPU() && !miscOrDate.Match(w.text) }) {
			break
		}
		if h.task.tid, _ = strconv.Atoi(string(first)); both { // digits
			h.task.pid = h.task.tid
			h.task.tid, _ = strconv.Atoi(string(second))
		}
		return words[:at]
	}
	if at := slices.IndexFunc(words, word.isCPU); at >= 0 {
		return words[:at]
	}
	return words
}

var miscOrDate = lazyregexp.New(`^([KUHGgMESp]+|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d\.\d+)$`)

func (w word) isCPU() bool {
	n := len(w.text)
	return n > 2 && w.text[0] == '[' && w.text[n-1] == ']' && isNumber(bytes.TrimPrefix(w.text[1:n-1], []byte("-")))
}

// A textFrame is what follows an address.
type textFrame struct {
	symbol, module string
	inlined        bool
}

var offsetThenModule = lazyregexp.New(`\+0x[0-9a-f]+ \(`)

// parseFrame knows a module by its start, or by an offset before it, since a C++ name holds spaces and brackets too.
func parseFrame(text string) (f textFrame) {
	open := max(strings.LastIndex(" "+text, " (/"), strings.LastIndex(" "+text, " (["), strings.LastIndex(" "+text, " (inlined)"))
	if at := offsetThenModule.FindIndex([]byte(text)); open < 0 && at != nil {
		open = at[1] - 1
	}
	if f.symbol = text; open >= 0 {
		f.symbol, f.module = strings.TrimSpace(text[:open]), text[open+1:]
		if end := strings.LastIndexByte(f.module, ')'); end >= 0 {
			f.module = f.module[:end]
		}
	}
	f.symbol, f.module = withoutOffset(f.symbol), withoutOffset(f.module)
	if f.inlined = f.module == "inlined"; f.inlined || f.module == unknownName {
		f.module = ""
	}
	return f
}

func withoutOffset(text string) string {
	if at := strings.LastIndex(text, "+0x"); at > 0 && isHex([]byte(text[at+len("+0x"):])) {
		return text[:at]
	}
	return text
}
