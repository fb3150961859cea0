package perf

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/secret"
	"github.com/stint/stint/internal/profile/wellknown"
)

// The layout is that of tools/perf/Documentation/perf.data-file-format.txt in Linux.
const (
	magic, swappedMagic = "PERFILE2", "2ELIFREP"

	pipeHeaderSize, fileHeaderSize = 16, 104
	sectionSize                    = 16
	maxSection                     = 64 << 20 // far above the build ids of a whole machine
)

// The features are sections after the data, or in a pipe records before it.
const (
	featureBuildID, featureHostname, featureRelease, featureVersion, featureArch = 2, 3, 4, 5, 6
	featureCPU, featureCommand, featureEvents, featureFolder                     = 8, 11, 12, 24
)

const releaseKey, versionKey, archKey, cpuKey, commandKey = "OS Release", "perf version", "Architecture", "CPU", "Command"

var textFeatures = map[int]string{
	featureHostname: wellknown.HostKey, featureRelease: releaseKey, featureVersion: versionKey, featureArch: archKey, featureCPU: cpuKey,
}

var errCut = errors.New("the file is cut short")

func isData(head []byte) bool {
	return bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(swappedMagic))
}

// A cursor reads zeros past the end, and remembers that it did.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(size uint64) []byte {
	if size > uint64(len(c.rest)) {
		c.rest, c.short = nil, true
		return nil
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

// words takes so many 64-bit numbers.
func (c *cursor) words(count uint64) []byte { return c.take(8 * min(count, 1<<32)) }

func (c *cursor) u64() uint64 {
	if b := c.take(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

func (c *cursor) u32() uint32 {
	if b := c.take(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

func (c *cursor) id() int { return int(int32(c.u32())) }

// text takes a string that has its length in front.
func (c *cursor) text() string { return cString(c.take(uint64(c.u32()))) }

func cString(padded []byte) string {
	text, _, _ := bytes.Cut(padded, []byte{0})
	return strings.ToValidUTF8(string(text), "\ufffd")
}

type section struct{ offset, size uint64 }

func (c *cursor) section() section { return section{c.u64(), c.u64()} }

func (d *dataFile) load(s section) (*cursor, error) {
	if size := uint64(d.content.Size()); s.offset > size || s.size > size-s.offset {
		return nil, errCut
	} else if s.size > maxSection {
		return nil, fmt.Errorf("offset %d: a section of the header is %w of %d MiB", s.offset, formats.ErrOverLimit, maxSection>>20)
	}
	content := make([]byte, s.size)
	_, err := io.ReadFull(io.NewSectionReader(d.content, int64(s.offset), int64(s.size)), content)
	return &cursor{rest: content}, err
}

// readHeader finds the records. Damage to what follows them is left in d.damage, as they can be read without it.
func (d *dataFile) readHeader() error {
	size := uint64(d.content.Size())
	c, err := d.load(section{0, min(size, fileHeaderSize)})
	if err != nil {
		return err
	}
	if string(c.take(8)) == swappedMagic {
		return errors.New("it was recorded on a big-endian machine; open what `perf script` prints of it there")
	}
	if c.u64() == pipeHeaderSize {
		d.data = section{pipeHeaderSize, size - pipeHeaderSize}
		return nil
	}
	attrSize, attrs := c.u64(), c.section()
	d.data = c.section()
	c.section()
	features := c.u64() // those beyond the first 64 come last, and none is defined
	if c.short || d.data.offset > size {
		return errCut
	}
	if err := d.readAttrs(attrs, attrSize); err != nil {
		return err
	}
	switch {
	case d.data.size == 0: // perf writes the size last
		d.data.size, d.damage = size-d.data.offset, errors.New("perf did not finish the file: it was killed, or is still recording")
	case d.data.size > size-d.data.offset:
		d.data.size, d.damage = size-d.data.offset, errCut
	default:
		if err := d.readFeatures(features); err != nil {
			d.damage = fmt.Errorf("after the samples, where the build ids are: %w", err)
		}
	}
	return nil
}

func (d *dataFile) readAttrs(attrs section, attrSize uint64) error {
	c, err := d.load(attrs)
	if err != nil {
		return err
	} else if attrSize < firstAttrSize+sectionSize || attrs.size%attrSize != 0 {
		return fmt.Errorf("the header is damaged: no event is described in %d bytes", attrSize)
	}
	for idBytes := uint64(0); len(c.rest) > 0; {
		fields, ids := c.take(attrSize-sectionSize), c.section()
		list, err := d.load(ids)
		if idBytes += ids.size; err != nil {
			return err
		} else if idBytes > uint64(d.content.Size()) {
			return errors.New("the header is damaged: the events' lists of ids overlap")
		}
		if err := d.addAttr(fields, list); err != nil {
			return err
		}
	}
	return nil
}

func (d *dataFile) readFeatures(present uint64) error {
	table := d.data.offset + d.data.size
	for feature := range 64 {
		if present&(1<<feature) == 0 {
			continue
		}
		entry, err := d.load(section{table, sectionSize})
		if err != nil {
			return err
		}
		table += sectionSize
		s := entry.section()
		if feature > featureEvents { // of these, only their presence matters
			s = section{s.offset + s.size, 0}
		}
		c, err := d.load(s)
		if err != nil {
			return err
		}
		d.readFeature(feature, c)
	}
	return nil
}

func (d *dataFile) readFeature(feature int, c *cursor) {
	switch feature {
	case featureBuildID:
		for len(c.rest) > 0 {
			c.u32()
			miscAndSize := c.u32()
			d.readBuildID(uint16(miscAndSize), &cursor{rest: c.take(uint64(max(miscAndSize>>16, recordHeaderSize) - recordHeaderSize))})
		}
	case featureCommand:
		var words []string
		for count := c.u32(); count > 0 && !c.short; count-- {
			words = append(words, c.text())
		}
		d.trial.Metadata[commandKey] = shell.Join(secret.Args(words))
	case featureEvents:
		count, attrSize := c.u32(), c.u32()
		for ; count > 0 && !c.short; count-- {
			c.take(uint64(attrSize))
			ids, name := c.u32(), c.text()
			c.words(uint64(ids))
			d.eventNames = append(d.eventNames, name)
		}
	case featureFolder:
		d.inFolder = true
	default:
		if key := textFeatures[feature]; key != "" {
			d.trial.Metadata[key] = c.text()
		}
	}
}

func (d *dataFile) readBuildID(misc uint16, c *cursor) {
	const padded, longest, hasSize = 24, 20, 1 << 15
	c.u32()
	id := c.take(padded)
	if mode := misc & modeMask; c.short || mode != modeKernel && mode != modeUser {
		return
	}
	size := longest
	if misc&hasSize != 0 {
		size = min(size, int(id[longest]))
	}
	d.buildIDs[cString(c.rest)] = hex.EncodeToString(id[:size])
}
