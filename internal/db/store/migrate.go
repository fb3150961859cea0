package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/stint/stint/internal/db/tables"
)

// Each migration takes the schema one version on. One that was released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

var errNotAStore = errors.New("this is not a store of stint's, and is left as it is; " + Variable + " can name another file")

var errEmpty = errors.New("there is no store yet")

// migrate writes nothing to a store that is up to date, or newer.
func (s *Store) migrate(ctx context.Context, create bool) error {
	steps, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	version, err := s.version(ctx, s.db, len(steps))
	if err != nil || version == len(steps) {
		return err
	}
	if version == 0 && !create {
		return errEmpty
	}
	if version == 0 && s.dialect.beforeCreate != "" {
		if _, err := s.db.ExecContext(ctx, s.dialect.beforeCreate); err != nil {
			return err
		}
	}
	err = s.change(ctx, func(tx *sql.Tx) error {
		if s.dialect.lockSchema != "" {
			if _, err := tx.ExecContext(ctx, s.dialect.lockSchema); err != nil {
				return err
			}
		}
		version, err := s.version(ctx, tx, len(steps)) // another process may have come first
		if err != nil {
			return err
		}
		script := ""
		if version == 0 { // PostgreSQL asks for the right to create even if the table exists
			script = "CREATE TABLE IF NOT EXISTS stint_version (version BIGINT NOT NULL);\n"
		}
		for _, step := range steps[version:] {
			text, err := migrations.ReadFile(step)
			if err != nil {
				return err
			}
			script += strings.ReplaceAll(string(text), "{{id}}", s.dialect.id)
		}
		_, err = tx.ExecContext(ctx, script+fmt.Sprintf("DELETE FROM stint_version; INSERT INTO stint_version VALUES (%d)", len(steps)))
		return err
	})
	if s.unmigrated = version == 1 && !create && s.dialect.forbids(err); s.unmigrated {
		return nil
	}
	return err
}

// trials returns the table of trials, as it would be after the migration that this user may not make.
func (s *Store) trials() string {
	if !s.unmigrated {
		return "stint_trials"
	}
	const renamed = "CASE format WHEN 'google' THEN 'pprof' WHEN 'pprof' THEN 'taudump' ELSE format END AS format"
	return "(SELECT id, " + strings.Replace(tables.Trials.Names(), "format", renamed, 1) + " FROM stint_trials)"
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// version is 0 for an empty database.
func (s *Store) version(ctx context.Context, db querier, newest int) (version int, err error) {
	var count int
	if err := db.QueryRowContext(ctx, s.dialect.hasVersion).Scan(&count); err != nil {
		return 0, err
	}
	if count == 0 {
		if err := db.QueryRowContext(ctx, s.dialect.hasStrangers).Scan(&count); err != nil || count == 0 {
			return 0, err
		}
		return 0, errNotAStore
	}
	switch err := db.QueryRowContext(ctx, "SELECT max(version) FROM stint_version").Scan(&version); {
	case err != nil:
		return 0, err
	case version < 1:
		return 0, errNotAStore
	case version > newest:
		return 0, fmt.Errorf("the store is of version %d, from a newer stint; this one reads up to %d, and leaves it as it is; update stint", version, newest)
	}
	return version, nil
}
