package paraver

import (
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
)

func TestGroupsOfThreadsGiveTheSameTraces(t *testing.T) {
	files := byKind([]*formats.File{formats.NewFile(formattest.Corpus(t, "paraver", "prv-mpi-epoch", "data", "epoch_4proc.prv.gz"))})
	describe := func(limit int) []string {
		tr, err := readTrace(files, nil, limit)
		if err != nil {
			t.Fatal(err)
		}
		return formattest.Describe(tr)
	}
	formattest.CheckSame(t, describe(1), describe(maxGroup))
}
