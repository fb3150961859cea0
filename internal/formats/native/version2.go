package native

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

// Version 2 has sentences and an attachment where version 3 has fields. Nothing but this file reads those.

func upgradeVersion2(t *trial.Trial) {
	t.Origin = cmp.Or(map[string]string{"google": "pprof", "pprof": "taudump"}[t.Origin], t.Origin)
	causes := map[string]trial.Cause{}
	for _, th := range t.Threads() {
		if h := th.Halt; h != nil {
			if _, known := causes[h.Reason]; !known {
				causes[h.Reason] = parseCause(h.Reason)
			}
			h.Cause = causes[h.Reason]
		}
	}
	for _, warning := range t.Warnings {
		if absence, ok := parseAbsence(warning); ok {
			t.Absences = append(t.Absences, absence)
		}
	}
	const linesFile = "sampled-lines-1.json"
	if content, ok := t.Attachments[linesFile]; ok {
		delete(t.Attachments, linesFile)
		t.SetLines(func() (*trial.Lines, error) { return parseLines(content) })
	}
}

// parseCause finds the cause that has these words. A program of the user's may have given any others.
func parseCause(reason string) trial.Cause {
	code, _ := strconv.Atoi(reason[strings.LastIndex(reason, " ")+1:]) // most have none
	for kind := trial.Running; kind <= trial.CollectorKilled; kind++ {
		if cause := (trial.Cause{Kind: kind, Code: code}); cause.String() == reason {
			return cause
		}
	}
	const namedSignals = 32
	for signal := range namedSignals {
		if cause := (trial.Cause{Kind: trial.Signaled, Code: signal}); cause.String() == reason {
			return cause
		}
	}
	return trial.Cause{}
}

var (
	missingRanks = lazyregexp.New(`^nothing has come from ranks? ([\d,-]+)`)
	staleNode    = lazyregexp.New(`^(.*?)(?: \(ranks? ([\d,-]+)[^)]*\))? is still at work or was lost: its values are those of a checkpoint (\S+) into`)
)

// parseAbsence finds only the first ranks of a list that was cut short.
func parseAbsence(warning string) (trial.Absence, bool) {
	if match := missingRanks.FindStringSubmatch(warning); match != nil {
		return trial.Absence{Ranks: parseRanks(match[1]), Reason: warning}, true
	}
	if match := staleNode.FindStringSubmatch(warning); match != nil {
		into, _ := time.ParseDuration(match[3]) // 0 stands for unknown
		return trial.Absence{Ranks: parseRanks(match[2]), Host: match[1], Seconds: into.Seconds(), Reason: warning}, true
	}
	return trial.Absence{}, false
}

func parseRanks(list string) (ranks []trial.RankRange) {
	for item := range strings.SplitSeq(list, ",") {
		var r trial.RankRange
		if found, _ := fmt.Sscanf(item, "%d-%d", &r.First, &r.Last); found > 0 {
			ranks = append(ranks, trial.RankRange{First: r.First, Last: max(r.First, r.Last)})
		}
	}
	return ranks
}

// parseLines gives the lines no thread and no call path, since the attachment has only their sums.
func parseLines(content []byte) (*trial.Lines, error) {
	var entries []struct {
		Function, File string
		Line           int
		Seconds        float64
	}
	if err := json.Unmarshal(content, &entries); err != nil {
		return nil, fmt.Errorf("their attachment is damaged: %w", err)
	}
	sums := &trial.Row{}
	lines := &trial.Lines{Summed: sums}
	for _, e := range entries {
		id := lines.Add(trial.Line{Path: trial.None, Function: e.Function, File: e.File, Number: e.Line})
		if int(id) == len(sums.IDs) {
			sums.IDs, sums.Values = append(sums.IDs, id), append(sums.Values, 0)
		}
		sums.Values[id] += e.Seconds
	}
	return lines, nil
}
