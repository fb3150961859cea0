package spark

import (
	"context"
	"encoding/json"
	"os"
)

// The reply to a convertRequest is an Outcome for each run.
type convertRequest struct {
	Binary string     `json:"binary"`
	Folder string     `json:"folder"` // the working folder
	Flags  []string   `json:"flags"`
	Runs   [][]string `json:"runs"`
}

// An Outcome is what became of one run.
type Outcome struct {
	Failed bool   `json:"failed"`
	Output string `json:"output"` // stint's standard error
}

// Convert sends this binary to the executors, and has them run it with some flags, once
// for the paths of each run. They must see the working folder and the paths as stint does.
func (c Cluster) Convert(ctx context.Context, flags []string, runs [][]string) (outcomes []Outcome, err error) {
	request := convertRequest{Flags: flags, Runs: runs}
	if request.Binary, err = os.Executable(); err != nil {
		return nil, err
	}
	if request.Folder, err = os.Getwd(); err != nil {
		return nil, err
	}
	outcomes = make([]Outcome, len(runs))
	return outcomes, c.submit(ctx, "stint export", request, func(reply *json.Decoder) error {
		for i := range outcomes {
			if err := reply.Decode(&outcomes[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
