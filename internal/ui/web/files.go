package web

import (
	"math"

	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/internal/profile/aggregate"
)

type fileRow struct {
	Name    string `json:"name"`
	Seconds exact  `json:"seconds"`
	Written exact  `json:"written"`
	Writes  exact  `json:"writes"`
	Read    exact  `json:"read"`
	Reads   exact  `json:"reads"`
	Opens   exact  `json:"opens"`
}

func (sc *scope) files(query) (any, error) {
	shown, omitted := first(userevents.Files(userevents.Sizes(sc.t, sc.set, aggregate.Sum, nil)), maxRows)
	rows := []fileRow{}
	for _, f := range shown {
		rows = append(rows, fileRow{label(f.Name), exact(f.Seconds), exact(math.Round(f.Written)), exact(f.Writes), exact(math.Round(f.Read)), exact(f.Reads), exact(f.Opens)})
	}
	return map[string]any{"rows": rows, "omitted": omitted}, nil
}
