package launch_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stint/stint/internal/formats/run"
)

// unprivileged returns the words that run a command as a user whom permissions bind.
func (s *site) unprivileged() string {
	if os.Geteuid() != 0 {
		return ""
	}
	for _, dir := range []string{filepath.Dir(s.dir), s.dir, s.local, s.temp} {
		s.must(os.Chmod(dir, 0o777))
	}
	return "env STINT_CACHE=" + s.temp + " setpriv --reuid=65534 --regid=65534 --clear-groups "
}

func TestUnwritableFolder(t *testing.T) {
	s := newSite(t)
	as := s.unprivileged()
	s.must(os.Mkdir(filepath.Join(s.dir, "closed"), 0o555))
	s.shell(as+"stint run -o closed/out gotimers").expect(0, "warning", "cannot write to closed/out: permission denied; the run goes to stint-gotimers-")
	s.open("stint-gotimers-*").complete().calls("0", "step", 5)

	s.shell("cd closed && "+as+"stint run gotimers").expect(0, "warning", "stint report "+s.temp)
	s.open(s.temp+"/stint-runs-*/*").complete().calls("0", "step", 5)
}

func TestRuntimeIsBuiltWithoutAHome(t *testing.T) {
	s := newSite(t)
	s.env = append(s.env, "STINT_CACHE=", "XDG_CACHE_HOME=", "HOME=/dev/null", "STINT_CFLAGS=-O0")
	s.run("stint", "config", "--libs").expect(0).shows("-L" + s.temp + "/stint-cache-")
}

func TestFolderIsRemovedMeanwhile(t *testing.T) {
	s := newSite(t)
	j := s.start("stint", "run", "-o", "out", "--checkpoint", "1h", timers(t), "wait").ready()
	s.must(os.Rename(filepath.Join(s.dir, "out"), filepath.Join(s.dir, "moved")))
	j.finish().expect(0, "warning", "has been made again")
	s.open("out").complete().calls("0", "step", 7)
}

func TestUnusableLocalStorage(t *testing.T) {
	s := newSite(t)
	timers(t)
	s.shell("touch file; STINT_LOCAL_DIR=file/x stint run -o out timers").expect(0, "warning", "timers runs, but is not collected")
	s.open("profile.0.0.0").calls("0", "step", 5)
}

// needNamespaces skips the test where this user cannot have a private mount, or in CI fails it.
func (s *site) needNamespaces() {
	s.Helper()
	output, err := exec.Command("unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "none", s.temp).CombinedOutput()
	if err != nil && os.Getenv("CI") == "true" {
		s.Fatalf("no namespaces: %v: %s", err, output)
	} else if err != nil {
		s.Skipf("no namespaces: %v: %s", err, output)
	}
}

// withSmallDisk runs a script that has a file system of its own, of this size, in a folder.
func (s *site) withSmallDisk(folder, size, script string) result {
	s.Helper()
	s.needNamespaces()
	return s.run("unshare", "--map-root-user", "--mount", "sh", "-c", `mkdir -p "$0" && mount -t tmpfs -o size=$1 none "$0" && `+script, folder, size)
}

func TestLocalStorageFillsUp(t *testing.T) {
	s := newSite(t)
	timers(t)
	s.withSmallDisk(s.local, "512k", "stint run -o out timers many").expect(0, "warning", "the ledger could not grow")
	s.open("out").calls("0", "step", 5).calls("0", "timer 100", 1)
}

func TestRunFolderFillsUp(t *testing.T) {
	s := newSite(t)
	timers(t)
	s.withSmallDisk("small", "32k", "stint run -o small/out timers many && cp -r small/out copy").
		expect(0, "warning", "cannot write to small/out: no space left", "stint report "+s.temp)
	s.open("copy").complete().calls("0", "timer 19999", 1).warns("is read from " + s.temp)
	if _, running := run.Follow(filepath.Join(s.dir, "copy")); running {
		t.Error("the run seems to go on")
	}
	s.open(s.temp+"/stint-runs-*/*").complete().calls("0", "timer 19999", 1)
}

func TestRunFolderIsFullFromTheStart(t *testing.T) {
	newSite(t).withSmallDisk("small", "32k", "{ cat /dev/zero >small/filler 2>&-; stint run -q -o small/out gotimers && stint report small/out; }").
		expect(0, "no space left on device; the run goes to stint-gotimers-").shows(`(?m)\b5  step$`)
}

// As systemd's RemoveIPC does at a logout. One process has ended by then, one goes on, and two come later.
func TestLocalStorageIsEmptied(t *testing.T) {
	s := newSite(t)
	j := s.start("stint", "run", "-o", "out", "--checkpoint", "20ms", "sh", "-c",
		timers(t)+` && timers wait && rm -rf "$STINT_LEDGER_DIR"; timers many; `+staticSplit(t)+"; true").ready()
	for range 2 {
		j.awaitCheckpoint()
		_ = os.RemoveAll(s.spool()) // the repair may be quicker
	}
	j.finish().expect(0)
	s.open("out").complete().calls("", "step", 5+7+5).calls("", "timer 19999", 1).has("thrice => work")
}

func TestRanksOutlastTheOneThatRepaired(t *testing.T) {
	s := newSite(t)
	var jobs []*job
	for _, rank := range []string{"0", "1"} {
		jobs = append(jobs, s.start("env", "SLURM_JOB_ID=7", "SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=2", "SLURM_PROCID="+rank,
			"stint", "run", "-o", "out", "--checkpoint", "20ms", timers(t), "wait").ready())
	}
	s.awaitCheckpoint()
	_ = os.RemoveAll(s.spool()) // the repair may be quicker
	for _, j := range jobs {
		j.finish().expect(0)
	}
	s.open("out").complete().calls("0", "step", 7).calls("1", "step", 7)
}

func (s *site) spool() string {
	spools, _ := filepath.Glob(filepath.Join(s.local, "*"))
	return spools[0]
}
