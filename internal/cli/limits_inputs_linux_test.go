package cli

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"
	"github.com/klauspost/compress/zstd"
)

// An input fills a file. Large ones are sparse or compressed, so that they cost little to make.
type input func(*os.File) error

const (
	tauProfile     = "1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls\n\"main\" 1 0 1 1 0 GROUP=\"A\"\n"
	cubeStart      = `<?xml version="1.0"?><cube version="3.0">`
	runStart       = "stint run folder, version 1\n"
	snapshotStart  = `<profile_xml><thread id="0" node="0" context="0" thread="0"/><definitions thread="0">`
	caliperRegions = `__rec=node,id=12,attr=10,data=256,parent=3
__rec=node,id=13,attr=8,data=region,parent=12
__rec=node,id=20,attr=10,data=2113,parent=5
__rec=node,id=30,attr=13,data=main
`
)

func snapshotEnd(metrics int) string {
	return `<event id="0"><name>main</name></event></definitions><profile thread="0"><interval_data metrics="` +
		numbered("# ", metrics) + `">0 1 0` + strings.Repeat(" 1 1", metrics) + `</interval_data></profile></profile_xml>`
}

func paraverOf(threads int) string {
	return fmt.Sprintf("#Paraver (01/02/2026 at 10:30):10000_ms:1(4):1:1(%d:1)\n", threads)
}

func text(content string) input {
	return func(file *os.File) error {
		_, err := file.WriteString(content)
		return err
	}
}

func copyOf(path string) input {
	return func(file *os.File) error {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return text(string(content))(file)
	}
}

// numbered repeats a part, with its number from 0 for each #.
func numbered(part string, times int) string {
	var all strings.Builder
	for i := range times {
		all.WriteString(strings.ReplaceAll(part, "#", strconv.Itoa(i)))
	}
	return all.String()
}

func repeated(start, part string, times int, end string) input {
	return func(file *os.File) error { return text(start + numbered(part, times) + end)(file) }
}

func padded(start string, zeros int64) input {
	return func(file *os.File) error { return cmp.Or(text(start)(file), file.Truncate(int64(len(start))+zeros)) }
}

func gzipped(content string) string {
	var packed strings.Builder
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte(content)) // memory takes all
	packer.Close()
	return packed.String()
}

const piece = 1 << 20

func inflating(start, filler string, size int) input {
	return func(file *os.File) error {
		return text(gzipped(start) + strings.Repeat(gzipped(strings.Repeat(filler, piece)), size/piece))(file)
	}
}

func cubeWithAnchorOf(size int64) input {
	return func(file *os.File) error {
		return cmp.Or(tar.NewWriter(file).WriteHeader(&tar.Header{Name: "anchor.xml", Size: size}), file.Truncate(size+1024))
	}
}

func pprofWithTypes(n int) input {
	return func(file *os.File) error {
		return (&profile.Profile{SampleType: slices.Repeat([]*profile.ValueType{{Type: "cpu", Unit: "seconds"}}, n)}).Write(file)
	}
}

// packedProfile has one timer, and no threads.
func packedProfile(metrics, groups int) input {
	content := []byte("\x00P\x00P\x00K")
	numbers := func(values ...int) {
		for _, value := range values {
			content = binary.BigEndian.AppendUint32(content, uint32(value))
		}
	}
	name := func(text string) {
		content = append(binary.BigEndian.AppendUint16(content, uint16(len(text))), text...)
	}
	numbers(1, 1, 0, metrics) // after the versions and an empty header
	for i := range metrics {
		name(fmt.Sprint("m", i))
	}
	numbers(1)
	name("group")
	numbers(1)
	name("timer")
	numbers(groups)
	numbers(make([]int, groups+2)...)
	return text(gzipped(string(content)))
}

func nodeWithLedgerOf(size uint32) input {
	return text(runStart + `{"job": 1, "final": true, "ledgers": 1}` + "\n" + gzipped(string(binary.LittleEndian.AppendUint32(nil, size))))
}

// trialFile has only an index, which is followed by at least so many zeros.
func trialFile(index []byte, zeros int) input {
	return func(file *os.File) error {
		const magic = "\x89STINT\r\n"
		packer, err := zstd.NewWriter(nil, zstd.WithWindowSize(piece))
		if err != nil {
			return err
		}
		frames := append(packer.EncodeAll(index, nil), bytes.Repeat(packer.EncodeAll(make([]byte, piece), nil), zeros/piece+1)...)
		return text(magic + "\x03\x00\x00\x00" + string(binary.LittleEndian.AppendUint64(frames, uint64(len(frames)))) + magic)(file)
	}
}

func trialWithList(entries int) input {
	const fieldsBeforeWarnings = 5
	return trialFile(binary.AppendVarint(make([]byte, fieldsBeforeWarnings), int64(entries)), entries)
}

func trialWithMetrics(n int) input {
	const fieldsBeforeMetrics, fieldsAfterName = 12, 6
	index := binary.AppendVarint(make([]byte, fieldsBeforeMetrics), int64(n))
	for i := range n {
		name := fmt.Sprint("m", i)
		index = append(append(binary.AppendVarint(index, int64(len(name))), name...), make([]byte, fieldsAfterName)...)
	}
	return trialFile(index, 0)
}
