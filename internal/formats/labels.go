package formats

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// A launcher can label each line of a job's output with the rank that printed it:
//
//	 3: text                                      srun --label, with "P0 " first in a heterogeneous job
//	[3] text                                      MPICH's -prepend-rank
//	Mon Jan  5 07:44:47 2026[1,3]<stdout>:text    Open MPI 4, with the time, the tag or both
//	[Mon Jan  5 07:44:47 2026][1,3]<stdout>: text Open MPI 5, likewise
//
// Open MPI 4 and MPICH label each piece that they read, so labels also stand within lines.
const (
	timestamp  = `[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \d{4}`
	openMPITag = `(?:` + timestamp + `|\[` + timestamp + `\])?(?:\[([\w.@-]+,)?(\d{1,9})\](?:\[[\w.-]+:\d+\])?)?<std(out|err)>:`
)

var (
	slurmLabel   = lazyregexp.New(`^(P\d+ )? *(\d{1,9}):(?: |$)`)
	mpichLabel   = lazyregexp.New(`^\[(\d{1,9})\](?: |$)`)
	bracketed    = lazyregexp.New(`.\[\d+\][^ ]`) // no label, as no space follows
	openMPILabel = lazyregexp.New(`^` + openMPITag)
	openMPIPiece = lazyregexp.New(openMPITag)
	openMPI4     = lazyregexp.New(`<stdout>:[^ \r\n]`) // version 5 always puts a space there
)

const (
	slurmLongestLine = 1024 // srun breaks a longer one
	stdioBlock       = 1024 // a buffered stream is written in multiples of this
)

type launcher int

const (
	noLauncher launcher = iota
	slurm
	mpich
	openMPI
)

// A label says whose output some text is.
type label struct {
	launcher launcher
	job      string
	rank     int
	stderr   bool
}

// cutLabel returns the zero label for text that starts with none.
func cutLabel(text []byte) (l label, rest []byte) {
	start := bytes.TrimLeft(text, " ")
	var match [][]byte
	var rank []byte
	switch {
	case len(start) == 0:
	case bytes.Contains(text, []byte("<std")) && openMPILabel.Match(text):
		match = openMPILabel.FindSubmatch(text)
		l, rank = label{launcher: openMPI, job: string(match[1]), stderr: string(match[3]) == "err"}, match[2]
	case start[0] == '[':
		if match = mpichLabel.FindSubmatch(text); match != nil {
			l, rank = label{launcher: mpich}, match[1]
		}
	case start[0] == 'P' || '0' <= start[0] && start[0] <= '9':
		if match = slurmLabel.FindSubmatch(text); match != nil {
			l, rank = label{launcher: slurm, job: string(match[1])}, match[2]
		}
	}
	if match == nil {
		return label{}, text
	}
	l.rank, _ = strconv.Atoi(string(rank)) // 0 if there is only a timestamp
	return l, text[len(match[0]):]
}

// HasLabels reports whether a line of text starts with a launcher's label.
func HasLabels(text []byte) bool {
	if isBinary := bytes.IndexByte(text[:min(len(text), 256)], 0) >= 0; isBinary {
		return false
	}
	for line := range bytes.Lines(text) {
		if l, _ := cutLabel(line); l.launcher != noLauncher {
			return true
		}
	}
	return false
}

// LabelledSample returns the head and tail of a job's output, as far as they have labels, or nil.
func (f *File) LabelledSample() *File {
	var sample []byte
	_, tail, _ := bytes.Cut(f.Tail(), []byte("\n")) // it starts within a line
	for _, part := range [][]byte{f.Head(), tail} {
		if HasLabels(part) {
			sample = append(append(sample, part...), '\n')
		}
	}
	if sample == nil {
		return nil
	}
	return NewMemoryFile(f.Path, sample)
}

// Output is a job's output without its labels. Messages about its files count the lines of the original.
type Output struct {
	Ranks      []*File // what each printed, in order of rank
	Unlabelled *File
	Loss       error // the first sign that the launcher dropped some of it
}

// SplitByRank sorts a job's output by its labels.
func (f *File) SplitByRank() (Output, error) {
	head := f.Head()
	s := splitter{path: f.Path, streams: map[label]*File{}, spaced: !openMPI4.Match(head), indexed: bracketed.Match(head)}
	s.Unlabelled = s.stream(label{})
	size := 0
	err := f.ReadLines(func(lines *Lines) error {
		for lines.Next() {
			if size += len(lines.Bytes()) + 1; size > MaxInMemory {
				return f.Errorf("the labelled output is %w of %d MiB", ErrOverLimit, MaxInMemory>>20)
			}
			s.addLine(lines)
		}
		return nil
	})
	slices.SortStableFunc(s.Ranks, func(a, b *File) int { return cmp.Compare(a.rank, b.rank) })
	return s.Output, err
}

// RanksOfOneJob returns the rank of each file, if they are several that were split from one job's output.
func RanksOfOneJob(files []*File) map[*File]int {
	ranks := map[*File]int{}
	for _, file := range files {
		if len(files) < 2 || file.lineNumbers == nil || file.Path != files[0].Path {
			return nil
		}
		ranks[file] = file.rank
	}
	return ranks
}

type splitter struct {
	Output
	path    string
	streams map[label]*File
	spaced  bool // a space follows Open MPI's labels
	indexed bool // the text itself has numbers in brackets, as gprof's has
}

func (s *splitter) stream(l label) *File {
	if s.streams[l] == nil {
		s.streams[l] = &File{Path: s.path, content: []byte{}, rank: l.rank}
		if l.launcher != noLauncher {
			s.Ranks = append(s.Ranks, s.streams[l])
		}
	}
	return s.streams[l]
}

func (s *splitter) addLine(lines *Lines) {
	for rest := lines.Bytes(); ; {
		l, text := cutLabel(rest)
		if l.launcher == openMPI && s.spaced {
			text = bytes.TrimPrefix(text, []byte(" "))
		}
		stream, end := s.stream(l), s.pieceEnd(l, text)
		if n := len(stream.content); n == 0 || stream.content[n-1] == '\n' {
			stream.lineNumbers = append(stream.lineNumbers, lines.Number())
		}
		stream.content, rest = append(stream.content, text[:end]...), text[end:]
		if len(rest) == 0 {
			if broken := l.launcher == slurm && len(text) == slurmLongestLine; !broken && !lines.Cut() {
				stream.content = append(stream.content, '\n')
			}
			return
		}
		if l.launcher == noLauncher && text[0] == rest[0] && s.Loss == nil { // Open MPI 4 does this when its labels overfill a buffer
			s.Loss = lines.Errorf("mpirun cut a label short here, and lost some output with it")
		}
	}
}

// pieceEnd returns where the next label starts in the text after l, or else its length.
func (s *splitter) pieceEnd(l label, text []byte) int {
	switch {
	case l.launcher == mpich:
		for at := 1; at < len(text); at++ {
			if text[at] == '[' && s.breaksAt(l, text, at) {
				return at
			}
		}
	case l.launcher != slurm && bytes.Contains(text, []byte("<std")):
		if match := openMPIPiece.FindIndex(text); match != nil {
			return match[0]
		}
	}
	return len(text)
}

// breaksAt tells MPICH's label within a line from text like it. Output that is not buffered can break anywhere.
func (s *splitter) breaksAt(l label, text []byte, at int) bool {
	match := mpichLabel.FindSubmatch(text[at:])
	if match == nil || !bytes.HasSuffix(match[0], []byte(" ")) {
		return false
	}
	next := l
	next.rank, _ = strconv.Atoi(string(match[1])) // digits
	endsBlock := (len(s.streams[l].content)+at)%stdioBlock == 0
	return endsBlock || !s.indexed && (next == l || s.streams[next] != nil && text[at-1] != ' ')
}
