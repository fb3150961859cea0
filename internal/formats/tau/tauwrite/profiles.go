// Package tauwrite writes a trial as TAU's profile files. It is linked into
// measured programs, so it imports only the standard library and package trial.
package tauwrite

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// Profiles writes a file PREFIX.N.C.T for each thread and metric: one metric
// into dir itself, and several into its MULTI__ folders. If keep is not nil,
// only the flat rows of the regions that it accepts are written. Each file
// appears whole or not at all.
func Profiles(dir, prefix string, t *trial.Trial, metrics []*trial.Metric, keep func(*trial.Region) bool) (dropped []string, err error) {
	table, err := NewTable(t, metrics, keep)
	if err != nil {
		return nil, err
	}
	dirs := make([]string, len(metrics))
	for m, name := range table.Metrics {
		dirs[m] = dir
		if len(metrics) > 1 {
			dirs[m] = filepath.Join(dir, "MULTI__"+oneWord(name))
		}
		if err := os.MkdirAll(dirs[m], 0o777); err != nil {
			return nil, err
		}
	}
	var text bytes.Buffer
	for _, th := range t.Threads() {
		rows := table.Rows(th)
		for m, dir := range dirs {
			text.Reset()
			table.writeHeader(&text, th, m, len(rows))
			table.writeRows(&text, rows, m)
			table.writeEvents(&text, th)
			if err := ReplaceFile(filepath.Join(dir, prefix+"."+th.ID.String()), text.Bytes()); err != nil {
				return nil, err
			}
		}
	}
	return table.Dropped, nil
}

func (table *Table) writeHeader(text *bytes.Buffer, th *trial.Thread, metric, rows int) {
	metadata := map[string]string{}
	maps.Copy(metadata, table.trial.Metadata)
	maps.Copy(metadata, th.Metadata)
	metadata["Metric Name"] = table.Metrics[metric]

	fmt.Fprintf(text, "%d %s\n", rows, table.Tag(metric))
	text.WriteString("# Name Calls Subrs Excl Incl ProfileCalls # <metadata>")
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		text.WriteString("<attribute><name>")
		_ = xml.EscapeText(text, []byte(key)) // a Buffer does not fail
		text.WriteString("</name><value>")
		_ = xml.EscapeText(text, []byte(metadata[key]))
		text.WriteString("</value></attribute>")
	}
	text.WriteString("</metadata>\n")
}

func (table *Table) writeRows(text *bytes.Buffer, rows []Row, metric int) {
	for _, row := range rows {
		timer := table.Timers[row.Timer]
		fmt.Fprintf(text, "\"%s\" %.16G %.16G %.16G %.16G 0 GROUP=\"%s\" \n",
			timer.Name, row.Calls, row.Subroutines, row.Exclusive[metric], row.Inclusive[metric], strings.Join(timer.Groups, "|"))
	}
	text.WriteString("0 aggregates\n")
}

func (table *Table) writeEvents(text *bytes.Buffer, th *trial.Thread) {
	var lines []string
	for id, s := range table.Samples(th) {
		lines = append(lines, fmt.Sprintf("\"%s\" %.16G %.16G %.16G %.16G %.16G\n", table.Events[id], s.Count, s.Max, s.Min, s.Mean, s.SumSqr))
	}
	if len(lines) > 0 {
		fmt.Fprintf(text, "%d userevents\n# eventname numevents max min mean sumsqr\n%s", len(lines), strings.Join(lines, ""))
	}
}

// ReplaceFile writes a file whole or not at all. It does without os.CreateTemp, whose files only their owner can read.
func ReplaceFile(path string, content []byte) error {
	temp := filepath.Join(filepath.Dir(path), fmt.Sprintf(".stint-%x", rand.Uint64()))
	err := os.WriteFile(temp, content, 0o666)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // the first failure is the one to report
		return fmt.Errorf("writing %s: %w", path, errors.Unwrap(err))
	}
	return nil
}
