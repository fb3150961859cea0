package tabular

import (
	"bufio"
	"io"
	"strings"
	"unicode"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

// CSVWriter writes each thread's flat profile. [CSV] offers the other rows.
var CSVWriter = formats.Writer{
	Name: "csv", Title: "rows for spreadsheets and data frames", Extension: ".csv", Text: true,
	File: flatProfiles(CSV),
}

func flatProfiles(write func(io.Writer, *trial.Trial, Selection) error) func(io.Writer, *trial.Trial, []*trial.Metric) ([]string, error) {
	return func(w io.Writer, t *trial.Trial, metrics []*trial.Metric) (dropped []string, err error) {
		if t.Shape != trial.FlatList {
			dropped = append(dropped, "call paths are left out of a flat view")
		}
		if t.Len(trial.User) > 0 {
			dropped = append(dropped, "user events are left out of a flat view")
		}
		return dropped, write(w, t, Selection{trial.Flat, metrics, aggregate.Each})
	}
}

const bufferSize = 64 << 10

// CSV writes a header and the selected rows. An absent value is an empty cell.
func CSV(w io.Writer, t *trial.Trial, s Selection) error {
	sitesOf, err := s.sites(t)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, bufferSize)
	out.WriteString(csvHeader(s, sitesOf != nil))
	name := encodedNames(t, s.View, csvText)
	var line []byte
	var metric *trial.Metric
	metricCells := ",,"
	err = s.walk(t, func(rec *record) error {
		line = append(append(append(line[:0], rec.thread...), ','), name(rec.id)...)
		if rec.metric != metric {
			metric = rec.metric
			metricCells = "," + csvText(metric.Name) + "," + csvText(string(metric.Unit))
		}
		if s.View != trial.User {
			line = append(line, metricCells...)
		}
		for _, cell := range rec.cells {
			if line = append(line, ','); cell.present {
				line = appendNumber(line, cell.value)
			}
		}
		if sitesOf != nil {
			line = append(append(line, ','), csvSites(sitesOf(rec))...)
		}
		line = append(line, '\n')
		_, err := out.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func csvHeader(s Selection, hasSites bool) string {
	header := []string{"thread", "event"}
	if s.View != trial.User {
		header = append(header, "metric", "unit")
	}
	for _, kind := range s.kinds() {
		header = append(header, kind.String())
	}
	if hasSites {
		header = append(header, "sites")
	}
	return strings.Join(header, ",") + "\n"
}

// csvText makes a cell that a spreadsheet will not take for a formula. It stands
// in for encoding/csv so that a name is quoted once, not once for every thread.
func csvText(text string) string {
	if mayBeFormula(text) {
		text = "'" + text
	}
	// Some spreadsheets also split at semicolons and tabs.
	if strings.ContainsAny(text, ",;\t\"\r\n") || text != strings.TrimSpace(text) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// mayBeFormula looks past what a spreadsheet may trim. East Asian ones also take the full-width signs.
func mayBeFormula(text string) bool {
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) })
	return strings.IndexAny(text, "\t\r\n") == 0 || strings.IndexAny(visible, "=+-@＝＋－＠") == 0
}
