package perf

import (
	"bytes"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// Many tables have a column of numbers as wide as perf's addresses, so each of these asks for more.
var (
	timeStamp = lazyregexp.New(`(^| )\d+\.\d{6}(\d{3})?:( |$)`)
	// After a time stamp, an address and a module will do, however they are spaced.
	placedFrame = lazyregexp.New(`(^|\s)[0-9a-f]+ (\S.* )?\(([/\[]\S|inlined\))`)
	// Without one, the address must fill its 16 columns, and a symbol must follow.
	chainFrame = lazyregexp.New(`^\t +[1-9a-f][0-9a-f]{2,14} [A-Za-z_\[(]|^\tffff[0-9a-f]{12} [A-Za-z_\[(]`)
	ownFrame   = lazyregexp.New(`(^| )( {5}[1-9a-f][0-9a-f]{11}| {11}[1-9a-f][0-9a-f]{5}| ffff[0-9a-f]{12}) [A-Za-z_\[(]`)
)

// isScript wants frames in perf's layout on most lines, from the first of them on.
func isScript(head []byte) bool {
	const enough, longest = 200, 1 << 10
	frames, others, timed := 0, 0, false
	var words []word
	for line := range bytes.Lines(head) {
		if bytes.IndexByte(line, 0) >= 0 {
			return false
		}
		line = bytes.TrimRight(line[:min(len(line), longest)], " \r\n")
		if words = splitWords(words[:0], line); len(words) == 0 || isComment(line) {
			continue
		}
		h := parseHeading(line, words)
		stamped := h.timed && timeStamp.Match(line)
		switch timed = timed || stamped; {
		case stamped && h.frame != nil,
			timed && !stamped && isHex(words[0].text) && (line[0] == '\t' && h.frame != nil || placedFrame.Match(line)),
			h.frame != nil && (chainFrame.Match(line) && words[0].width == addressWidth+1 || ownFrame.Match(line)):
			frames++
		case frames > 0 && !stamped && !isSourceLine(line):
			others++
		}
		if frames+others > enough {
			break
		}
	}
	return frames > others && (timed || frames > 1)
}
