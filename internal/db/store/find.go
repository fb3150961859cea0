package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/stint/stint/internal/db/tables"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/native"
	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/secret"
	"github.com/stint/stint/internal/profile/tags"
	"github.com/stint/stint/trial"
)

// Find returns the trials that a filter chooses, oldest first. An id that it names must exist.
func (s *Store) Find(ctx context.Context, f Filter) ([]catalog.Entry, error) {
	for _, r := range f.ids {
		exists := r[0] != r[1]
		if !exists {
			if err := s.each(ctx, "SELECT 1 FROM stint_trials WHERE id = $1", []any{r[0]}, []any{new(int)}, func() { exists = true }); err != nil {
				return nil, err
			}
		}
		if !exists {
			return nil, s.lacks(r[0])
		}
	}
	var args parameters
	query := "SELECT id, " + tables.Trials.Names() + ", key, value FROM " + s.trials() + " chosen LEFT JOIN stint_labels ON trial = id AND is_tag = 1" +
		" WHERE id IN (" + s.selectIDs(f, &args) + ") ORDER BY started, id"
	entries := []catalog.Entry{}
	var e catalog.Entry
	var started string
	var key, value sql.NullString
	fields := []any{&e.ID, &e.Application, &e.Experiment, &e.Name, &e.Format, &started, &e.Complete, &e.Ranks, &e.Threads, &e.Seconds, &e.Fingerprint, &key, &value}
	err := s.each(ctx, query, args, fields, func() {
		if len(entries) == 0 || entries[len(entries)-1].ID != e.ID {
			e.Started, _ = time.Parse(time.RFC3339, started) // as Add wrote it
			e.Tags = map[string]string{}
			entries = append(entries, e)
		}
		if key.Valid {
			e.Tags[key.String] = secret.Value(key.String, value.String)
		}
	})
	return entries, err
}

func (s *Store) lacks(id int64) error {
	return fmt.Errorf("%s has no trial %d; 'stint db list' shows what it has", s, id)
}

// Load returns a trial with its id, and with its present name and tags.
func (s *Store) Load(ctx context.Context, e catalog.Entry) (*trial.Trial, error) {
	t, err := s.decode(ctx, e.ID)
	if err != nil {
		return nil, err
	}
	t.ID, t.Name = e.ID, e.Name
	tags.Set(t, e.Tags)
	return t, nil
}

func (s *Store) decode(ctx context.Context, id int64) (*trial.Trial, error) {
	var chunks [][]byte
	var chunk []byte
	err := s.each(ctx, "SELECT bytes FROM stint_chunks WHERE trial = $1 ORDER BY position", []any{id}, []any{&chunk}, func() { chunks = append(chunks, chunk) })
	if err != nil {
		return nil, err
	}
	if len(chunks) == 0 {
		return nil, s.lacks(id)
	}
	t, err := native.Reader.Read([]*formats.File{formats.NewMemoryFile(Path(id), slices.Concat(chunks...))}, formats.Options{})
	if err != nil {
		return nil, err
	}
	t.Format = t.Origin
	secret.MaskTrial(t) // an earlier release may have stored it
	if err := t.Finish(); err != nil {
		return nil, err
	}
	classify.Trial(t)
	return t, nil
}
