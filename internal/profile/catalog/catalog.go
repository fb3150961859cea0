// Package catalog is how a trial is filed among others: in a store, an archive or a history.
package catalog

import "time"

// An Entry is what a list of trials says of one.
type Entry struct {
	ID          int64             `json:"id"`
	Application string            `json:"application"`
	Experiment  string            `json:"experiment"`
	Name        string            `json:"name"`
	Format      string            `json:"format"`
	Started     time.Time         `json:"started"`
	Complete    bool              `json:"complete"`
	Ranks       int64             `json:"ranks"`
	Threads     int64             `json:"threads"`
	Seconds     *float64          `json:"seconds"` // the command's wall time, else the longest thread's time
	Tags        map[string]string `json:"tags"`
	Fingerprint string            `json:"fingerprint"`
}
