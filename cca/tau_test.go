package cca_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stint/stint"
	"github.com/stint/stint/cca"
	"github.com/stint/stint/internal/profile/costs"
	"github.com/stint/stint/trial"
)

var measurement cca.Measurement = cca.TauMeasurement{}

func TestTimerIsRelabelledWhileItRuns(t *testing.T) {
	timer := measurement.CreateTimer()
	timer.Start()
	defer timer.Stop()
	timer.SetName("late")
	timer.SetType("int (int)")
	timer.SetGroupName("Late")
	timer.SetGroupID(7)
	if timer.GetName() != "late" || timer.GetType() != "int (int)" || timer.GetGroupName() != "Late" || timer.GetGroupID() != 7 {
		t.Errorf("got %q, %q, %q, %d", timer.GetName(), timer.GetType(), timer.GetGroupName(), timer.GetGroupID())
	}
	stint.Start("plain").Stop()
	time.Sleep(2 * time.Millisecond)

	query := measurement.CreateQuery()
	data := query.GetTimerData([]string{"late int (int)", "plain", "never"})
	if !slices.Equal(data.NumCalls, []int64{1, 1, 0}) || data.NumChildCalls[0] != 1 || data.CounterInclusive[0][0] < 1500 ||
		data.CounterExclusive[0][0] > data.CounterInclusive[0][0] || !slices.Equal(data.CounterNames, query.GetCounterNames()) {
		t.Errorf("got %+v", data)
	}
	if names := query.GetTimerNames(); !slices.Contains(names, "plain") || query.GetTimerData(nil).NumCalls != nil {
		t.Errorf("got the names %q, and %+v for none", names, query.GetTimerData(nil))
	}
}

func TestControl(t *testing.T) {
	timer, control := measurement.CreateTimerWithNameTypeGroup("switched", "", "Switched"), measurement.CreateControl()
	for i, flip := range []func(){
		func() { control.DisableGroupName("Switched") }, func() { control.EnableGroupName("Switched") },
		func() { control.DisableGroupID(timer.GetGroupID()) }, func() { control.EnableGroupID(timer.GetGroupID()) },
		control.DisableAllGroups, control.EnableAllGroups,
	} {
		flip()
		timer.Start()
		timer.Stop()
		if got := stint.Query("switched")[0].Calls; got != int64(i+1)/2 {
			t.Errorf("%d calls after step %d", got, i)
		}
	}
}

func TestDumps(t *testing.T) {
	stint.Start("kept").Stop()
	stint.Start("left out").Stop()
	query, kept := measurement.CreateQuery(), []string{"kept"}
	for pattern, dump := range map[string]func() error{
		"dump":                     query.DumpProfileData,
		"mine":                     func() error { return query.DumpProfileDataPrefix("mine") },
		"dump__*__":                query.DumpProfileDataIncremental,
		"dump_functionnames_n,c,t": query.DumpTimerNames,
		"sel_dump":                 func() error { return query.DumpTimerData(kept) },
		"sel_dump__*__":            func() error { return query.DumpTimerDataIncremental(kept) },
	} {
		dir := t.TempDir()
		t.Setenv("PROFILEDIR", dir)
		err := dump()
		files, _ := filepath.Glob(filepath.Join(dir, pattern+".0.0.*"))
		if err != nil || len(files) == 0 {
			t.Fatalf("%s: got %v, %v", pattern, files, err)
		}
		var content []byte
		for _, file := range files { // one a lane
			text, _ := os.ReadFile(file)
			content = append(content, text...)
		}
		if !strings.Contains(string(content), "kept") || strings.Contains(string(content), "left out") == strings.HasPrefix(pattern, "sel_") {
			t.Errorf("%s holds\n%s", pattern, content)
		}
	}
}

func TestCostsStayBounded(t *testing.T) {
	const workers, calls = 4, 20_000
	record := cca.NewCosts(measurement, measurement.CreateTimerWithNameType("bounded", "(n)"), "n")
	var all sync.WaitGroup
	for range workers {
		all.Go(func() {
			for i := range calls {
				record.Stop(record.Start(), math.Tan(float64(i))*math.Pow(1.01, float64(i-calls/2)))
			}
		})
	}
	all.Wait()
	profile, events, total := stint.Snapshot(), 0, 0.0
	for id := range trial.ID(profile.Len(trial.User)) {
		if method, _, _, _ := costs.ParseEventName(profile.RowName(trial.User, id)); method == "bounded (n)" {
			events++
			for _, th := range profile.Threads() {
				if samples, found := profile.Samples(th, id); found {
					total += samples.Count
				}
			}
		}
	}
	if total != workers*calls || events > costs.ExactBins+costs.Ranges || stint.Query("bounded (n)")[0].Calls != workers*calls {
		t.Errorf("%d events hold %v calls", events, total)
	}
}
