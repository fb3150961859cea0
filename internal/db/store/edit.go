package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/stint/stint/internal/db/tables"
	"github.com/stint/stint/internal/profile/catalog"
)

// An Edit changes how trials are filed. What is empty stays as it is.
type Edit struct {
	Application, Experiment, Name string
	Tags                          map[string]string
	Untag                         []string
}

// Edit changes all of the trials, or none.
func (s *Store) Edit(ctx context.Context, entries []catalog.Entry, edit Edit) error {
	if err := checkLabels(edit.Tags, edit.Application, edit.Experiment, edit.Name); err != nil {
		return err
	}
	const rename = `UPDATE stint_trials SET application = coalesce(nullif($2, ''), application),
		experiment = coalesce(nullif($3, ''), experiment), name = coalesce(nullif($4, ''), name) WHERE id = $1`
	rows, replaced := labelRows(edit.Tags, 1), slices.AppendSeq(slices.Clone(edit.Untag), maps.Keys(edit.Tags))
	return s.changeEach(ctx, entries, func(tx *sql.Tx, id int64) error {
		// This also locks the trial against other edits.
		if _, err := tx.ExecContext(ctx, rename, id, tables.Clean(edit.Application), tables.Clean(edit.Experiment), tables.Clean(edit.Name)); err != nil {
			return err
		}
		for _, key := range replaced {
			if _, err := tx.ExecContext(ctx, "DELETE FROM stint_labels WHERE trial = $1 AND is_tag = 1 AND key = $2", id, tables.Clean(key)); err != nil {
				return err
			}
		}
		for _, row := range rows {
			row[0] = id
		}
		return insert(ctx, tx, "stint_labels", rows, s.dialect.rowsAtOnce)
	})
}

// Remove deletes all of the trials, or none. Their ids are not given out again. The
// names of their regions stay, since an add under way may count on them.
func (s *Store) Remove(ctx context.Context, entries []catalog.Entry) error {
	return s.changeEach(ctx, entries, func(tx *sql.Tx, id int64) error {
		_, err := tx.ExecContext(ctx, "DELETE FROM stint_trials WHERE id = $1", id)
		return err
	})
}

func (s *Store) changeEach(ctx context.Context, entries []catalog.Entry, work func(tx *sql.Tx, id int64) error) error {
	return s.failed(s.change(ctx, func(tx *sql.Tx) error {
		for _, e := range entries {
			if err := work(tx, e.ID); err != nil {
				return err
			}
		}
		return nil
	}))
}

// Copy adds a trial to another store, filed as it is here.
func (s *Store) Copy(ctx context.Context, e catalog.Entry, to *Store) (id int64, added bool, err error) {
	t, err := s.decode(ctx, e.ID)
	if err != nil {
		return 0, false, err
	}
	return to.Add(ctx, t, e)
}
