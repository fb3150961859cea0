package cube

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
)

const (
	blockSize = 512
	// maxSpec bounds a remapping specification. Scalasca's have 120 kB.
	maxSpec = 16 << 20
	// maxExtension bounds a PAX header.
	maxExtension = 1 << 20
)

var (
	memberName = lazyregexp.New(`^(anchor\.xml|remapping\.spec|(ghost_)?\d+\.(index|data))$`)
	paxSize    = lazyregexp.New(`(?m)^\d+ size=(\d+)$`)
)

// An archive is a tar file, walked here because archive/tar refuses two habits
// of Cube's writers: wrong checksums, and blocks of zeros between members.
type archive struct {
	file    *formats.File
	members map[string]*io.SectionReader
	damage  error // why the walk ended early, if it did
}

type header [blockSize]byte

func (h *header) valid() bool { return string(h[257:262]) == "ustar" }

func (h *header) name() string {
	name, _, _ := bytes.Cut(h[:100], []byte{0})
	return path.Clean(string(name))
}

// size is negative if the field is damaged.
func (h *header) size() int64 {
	field := h[124:136]
	if field[0] == 0x80 { // GNU's binary form, for 8 GiB and more
		return int64(bigEndian.Uint64(field[4:]))
	}
	size, err := strconv.ParseInt(strings.Trim(string(field), " \x00"), 8, 64)
	if err != nil {
		return -1
	}
	return size
}

// isArchive tells a .cubex from other tar files by the names of its first members.
func isArchive(head []byte) bool {
	for len(head) >= blockSize {
		h := (*header)(head)
		head = head[blockSize:]
		switch size := h.size(); {
		case *h == header{}:
		case !h.valid() || size < 0:
			return false
		case memberName.MatchString(h.name()):
			return true
		default:
			head = head[min(padded(min(size, formats.HeadSize)), int64(len(head))):]
		}
	}
	return false
}

func padded(size int64) int64 { return (size + blockSize - 1) / blockSize * blockSize }

func openArchive(file *formats.File) (*archive, error) {
	content, err := file.OpenAt()
	if err != nil {
		return nil, err
	}
	a := &archive{file: file, members: map[string]*io.SectionReader{}}
	if offset, err := a.walk(content); err != nil {
		a.damage = file.Errorf("offset %d: %w", offset, err)
	}
	return a, nil
}

// walk returns where it stopped, and why.
func (a *archive) walk(content *io.SectionReader) (offset int64, err error) {
	extendedSize, closed := int64(-1), false
	for offset < content.Size() {
		var h header
		if _, err := content.ReadAt(h[:], offset); err != nil {
			break
		}
		if h == (header{}) {
			offset, closed = offset+blockSize, true
			continue
		}
		size := h.size()
		if extendedSize >= 0 {
			size, extendedSize = extendedSize, -1
		}
		if !h.valid() || size < 0 {
			return offset, errors.New("this is not the header of a tar member")
		}
		if size > content.Size()-offset-blockSize {
			return offset, fmt.Errorf("the file is cut short in %q", h.name())
		}
		member := io.NewSectionReader(content, offset+blockSize, size)
		if h[156] == 'x' {
			extendedSize = readExtendedSize(member)
		} else if memberName.MatchString(h.name()) {
			a.members[h.name()] = member
		}
		// Writers put the anchor last, so nothing is lost if the file ends there.
		offset, closed = offset+blockSize+padded(size), h.name() == anchorName
	}
	if !closed {
		return offset, errors.New("the file is cut short")
	}
	return offset, nil
}

func readExtendedSize(member io.Reader) int64 {
	records, _ := io.ReadAll(io.LimitReader(member, maxExtension))
	if match := paxSize.FindSubmatch(records); match != nil {
		if size, err := strconv.ParseInt(string(match[1]), 10, 64); err == nil {
			return size
		}
	}
	return -1
}

// anchor returns the definitions as a file of their own, which may be gzipped.
func (a *archive) anchor() (*formats.File, error) {
	member := a.members[anchorName]
	switch {
	case member == nil && a.damage != nil:
		return nil, fmt.Errorf("%w, so %s is missing", a.damage, anchorName)
	case member == nil:
		return nil, a.file.Errorf("the archive has no %s", anchorName)
	case member.Size() > formats.MaxInMemory:
		return nil, a.file.Errorf("%s is over the limit of %d MiB", anchorName, formats.MaxInMemory>>20)
	}
	content, err := io.ReadAll(member)
	if err != nil {
		return nil, a.file.Errorf("%s: %w", anchorName, err)
	}
	return formats.NewMemoryFile(a.file.Path+": "+anchorName, content), nil
}
