package launch_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/wellknown"
)

func fileUses(t *testing.T, name, flags string) string {
	t.Helper()
	return optimised(t, "files-"+name, "gcc", "-g -pthread -fno-builtin -fno-optimize-sibling-calls -Wno-nonnull ../files/uses.c "+flags)
}

// files leaves out their folders and times, and adds up those that then share a name.
func (p profile) files() map[string]userevents.File {
	classes, files := userevents.Sizes(p.Trial, aggregate.All(p.Trial), aggregate.Sum, nil), map[string]userevents.File{}
	for i := range classes {
		classes[i].File, classes[i].Seconds, classes[i].Bytes = filepath.Base(classes[i].File), 0, math.Round(classes[i].Bytes)
	}
	for _, f := range userevents.Files(classes) {
		files[f.Name] = f
	}
	return files
}

func (p profile) counts(metric string, want map[string]float64) {
	p.t.Helper()
	for pattern, count := range want {
		if got := p.own(metric, pattern); got != count {
			p.t.Errorf("%s has %g, want %g %s; the paths are:\n%s", pattern, got, count, metric, strings.Join(p.paths(), "\n"))
		}
	}
}

func TestFilesAreCountedByCallPathAndByName(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"plain": "-U_FORTIFY_SOURCE", "hardened": "-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -Wno-unused-result"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			p := s.sample(fileUses(t, name, flags), "counts").quiet()
			p.counts("", map[string]float64{
				`counts => descriptors => write\(\)$`: 100, `descriptors .*pread\(\)$`: 1, `descriptors => fsync\(\)$`: 1, `descriptors => close\(\)$`: 1,
				`writing .*fprintf\(\)$`: 5000, `writing => fwrite\(\)$`: 5000, `writing => fputs\(\)$`: 10000, `writing => fflush\(\)$`: 5000,
				`reading => fscanf\(\)$`: 5000, `reading .*fread\(\)$`: 5000, `reading .*fgets\(\)$`: 2500, `reading .*getline\(\)$`: 2500,
				`reusing => write\(\) \(pipe\)$`: 1,
			})
			p.counts(wellknown.WrittenMetric, map[string]float64{"descriptors =>": 5830, "writing =>": 120000, "reusing =>": 5})
			p.counts(wellknown.ReadMetric, map[string]float64{"descriptors =>": 5800, "reading =>": 120000})
			files := p.files()
			for _, want := range []userevents.File{
				{Name: "plain", Opens: 1, Writes: 102, Written: 5830, Reads: 1, Read: 5800},
				{Name: "first", Opens: 1, Writes: 1, Written: 1}, {Name: "second", Opens: 1, Writes: 1, Written: 4},
			} {
				if files[want.Name] != want {
					t.Errorf("got %+v, want %+v", files[want.Name], want)
				}
			}
			if text := files["text"]; text.Opens != 2 || text.Writes < 5000 || text.Writes > 5030 || len(files) != 4 {
				t.Errorf("got %+v", files)
			}
			s.run("stint", "summary", "out").expect(0).shows(`Files +123 KiB written, 123 KiB read\n`)
			s.run("stint", "report", "--view", "files", "out").expect(0).shows(` 5\.69 KiB +102 +5\.66 KiB +1 +1 .* plain\n`)
			s.run("stint", "report", "--view", "sizes", "--all", "out").expect(0).shows(` 100 .* 8 B +write\(\) in plain\n`)
		})
	}
}

func TestWhatAStreamHoldsAtExitCounts(t *testing.T) {
	if file := newSite(t).sample(fileUses(t, "plain", "-U_FORTIFY_SOURCE"), "unclosed").quiet().files()["unclosed"]; file.Written != 5000+2000*4 {
		t.Errorf("got %+v", file)
	}
}

func TestVeryManyFilesAreGrouped(t *testing.T) {
	files := newSite(t).sample(fileUses(t, "plain", "-U_FORTIFY_SOURCE"), "many").files()
	var written float64
	for _, f := range files {
		written += f.Written
	}
	if written != 6000 || len(files) > 33 || files["part-*"].Opens < 2000-16 {
		t.Errorf("got %+v", files)
	}
}

func TestFilesBehaveAsWithoutStint(t *testing.T) {
	for name, check := range map[string]func(profile){
		"errors":  func(profile) {},
		"leaving": func(p profile) { p.atLeast("leaving => work$", 0.15) },
		"forking": func(p profile) { p.counts(wellknown.WrittenMetric, map[string]float64{`forking => write\(\)$`: 16}) },
	} {
		t.Run(name, func(t *testing.T) {
			s, program := newSite(t), fileUses(t, "plain", "-U_FORTIFY_SOURCE")
			want := s.run(program, name).expect(0)
			s.run("stint", "run", "-o", "out", program, name).expect(0).prints(want.stdout)
			check(s.open("out").complete().addsUp())
		})
	}
}

func TestFilesCanBeLeftAlone(t *testing.T) {
	s := newSite(t)
	s.run("stint", "run", "-o", "out", "--without", "files", fileUses(t, "plain", "-U_FORTIFY_SOURCE"), "counts").expect(0)
	s.open("out").lacks(`\(\)$`)
}

func TestTheFilesOfOtherLanguagesAreSeen(t *testing.T) {
	for compiler, source := range map[string]string{"g++": "lines.cpp", "gfortran": "lines.f90"} {
		t.Run(compiler, func(t *testing.T) {
			s := newSite(t)
			p := s.sample(optimised(t, "lines-"+compiler, compiler, "-g -fno-inline -fno-optimize-sibling-calls ../files/"+source))
			p.counts(wellknown.WrittenMetric, map[string]float64{"log_step": 1600000})
			if got := p.files()["steps.log"]; got.Writes != 200000 || got.Opens != 1 {
				t.Errorf("got %+v", got)
			}
			s.run("stint", "export", "--to", "json", "--view", "tree", "out").expect(0).shows(`"called at": ?"[^"]*` + source + `:5"`)
		})
	}
}

func TestASystemToolIsCountedExactlyIfItIsTheCommand(t *testing.T) {
	p := newSite(t).sample("dd", "if=/dev/zero", "of=zeros", "bs=1", "count=100000")
	if got := p.files()["zeros"]; got.Writes != 100000 {
		t.Errorf("got %+v", got)
	}
}
