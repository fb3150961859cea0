package format_test

import (
	"bytes"
	"compress/gzip"
	"debug/elf"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/trial"
)

// files returns the paths of the case's data, relative to its folder.
func (c corpusCase) files(t *testing.T) (files []string) {
	must(t, fs.WalkDir(os.DirFS(c.folder), "data", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}

// changed copies the case, giving each file a new name and content.
func (c corpusCase) changed(t *testing.T, change func(name string, content []byte) (string, []byte)) corpusCase {
	copied := c
	copied.folder, copied.Open = t.TempDir(), slices.Clone(c.Open)
	for _, path := range c.files(t) {
		name, content := change(filepath.Base(path), readFile(t, filepath.Join(c.folder, path)))
		renamed := filepath.Join(filepath.Dir(path), name)
		writeFile(t, filepath.Join(copied.folder, renamed), content)
		if i := slices.Index(c.Open, path); i >= 0 {
			copied.Open[i] = renamed
		}
	}
	return copied
}

func writeFile[T string | []byte](t testing.TB, path string, content T) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(content) // a buffer takes everything
	w.Close()
	return packed.Bytes()
}

func isGzip(content []byte) bool { return bytes.HasPrefix(content, []byte("\x1f\x8b")) }

// Where a run is several files, their names tie them together or give their ranks.
func TestCorpusRenamed(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		files := c.files(t)
		if len(files) > 1 {
			return
		}
		c.check(t, format.Options{Stdin: bytes.NewReader(readFile(t, filepath.Join(c.folder, files[0])))}, "-")
		c = c.changed(t, func(_ string, content []byte) (string, []byte) { return "my run.json", content })
		c.check(t, format.Options{}, c.paths()...)
	})
}

func TestCorpusGzipped(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		c = c.changed(t, func(name string, content []byte) (string, []byte) {
			if isGzip(content) || c.format == "perf" && bytes.HasPrefix(content, []byte(elf.ELFMAG)) { // a program is found by its own name
				return name, content
			}
			return name + ".gz", gzipped(content)
		})
		c.check(t, format.Options{}, c.paths()...)
	})
}

func TestCorpusSavedOnWindows(t *testing.T) { checkSaved(t, "\ufeff", "\r\n") }
func TestCorpusWithCROnly(t *testing.T)     { checkSaved(t, "", "\r") }

func checkSaved(t *testing.T, mark, lineEnd string) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		original, err := format.Open(c.paths()...)
		must(t, err)
		text := false
		c = c.changed(t, func(name string, content []byte) (string, []byte) {
			if isGzip(content) || bytes.IndexByte(content, 0) >= 0 {
				return name, content
			}
			text = true
			content = bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte(lineEnd))
			return name, append([]byte(mark), bytes.TrimPrefix(content, []byte("\ufeff"))...)
		})
		if text {
			saved := c.check(t, format.Options{}, c.paths()...)
			if !slices.Equal(saved.Events(), original.Events()) || len(saved.Warnings) != len(original.Warnings) {
				t.Errorf("the names differ, or the warnings do: %q", saved.Warnings)
			}
		}
	})
}

var strays = map[string]string{
	"README":        "Profiles of the second attempt, on 4 nodes.\nSee run.sh; compare with 2025\n",
	"run.sh":        "#!/bin/sh\n#SBATCH --nodes 4\nsrun ./app -n 100\n",
	"slurm-812.out": "step 1\nstep 2\nresidual 0.25\n",
	"slurm-812.err": "",
	"input.xml":     `<?xml version="1.0"?><input><steps>100</steps></input>`,
	"input.json":    `{"steps": 100, "data": [], "columns": []}`,
	"timings.csv":   "size,seconds\n10,0.5\n20,1.5\n",
	"app":           "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00",
	".DS_Store":     "\x00\x00\x00\x01Bud1",
	"plots/a.png":   "\x89PNG\r\n\x1a\n",
}

func TestCorpusAmongStrays(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		original := c.check(t, format.Options{}, c.paths()...) // loading a metric may add a warning
		c = c.changed(t, func(name string, content []byte) (string, []byte) { return name, content })
		for _, path := range c.files(t) {
			writeFile(t, filepath.Join(c.folder, filepath.Dir(path), "._"+filepath.Base(path)), "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        ")
		}
		for name, content := range strays {
			writeFile(t, filepath.Join(c.folder, "data", name), content)
		}
		if tr := c.check(t, format.Options{}, filepath.Join(c.folder, "data")); len(tr.Warnings) != len(original.Warnings) {
			t.Errorf("the warnings are %q", tr.Warnings)
		}
	})
}

// A cut may go unnoticed only if it changes no fact, as in a trailer or a file that is not needed.
func TestCorpusCutShort(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		if c.format == "folded" { // any stack and number is a whole file, with or without a newline
			return
		}
		cut := c.changed(t, func(name string, content []byte) (string, []byte) { return name, content })
		original, err := format.Open(cut.paths()...)
		must(t, err)
		must(t, loadAll(original))
		files := c.files(t)
		random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(filepath.Base(c.folder)))), 0))
		for range 6 {
			path := filepath.Join(cut.folder, files[random.IntN(len(files))])
			content := readFile(t, path)
			size := random.IntN(len(content))
			for size > 0 && content[size-1] == '\n' { // some formats have no end mark, so whole lines look whole
				size--
			}
			writeFile(t, path, content[:size])
			tr, err := format.Open(cut.paths()...)
			if err != nil && !strings.Contains(err.Error(), cut.folder) {
				t.Errorf("%s cut at %d: the error names no file: %v", filepath.Base(path), size, err)
			}
			if err == nil && !noticed(tr, original) {
				if faults := c.faults(tr); len(faults) > 0 {
					t.Errorf("%s cut at %d is misread in silence: %v", filepath.Base(path), size, faults[0])
				}
			}
			writeFile(t, path, content)
		}
	})
}

func noticed(cut, original *trial.Trial) bool {
	isNew := func(warning string) bool { return !slices.Contains(original.Warnings, warning) }
	return loadAll(cut) != nil || cut.Incomplete && !original.Incomplete || slices.ContainsFunc(cut.Warnings, isNew)
}

func loadAll(t *trial.Trial) error {
	_, err := format.Encode(io.Discard, t, "trial")
	return err
}
