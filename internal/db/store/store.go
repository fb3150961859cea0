// Package store keeps trials in SQLite or PostgreSQL, under one schema.
//
// A trial's values are kept whole, as its compressed .stint file. Beside them lie plain
// rows that describe it and summarise each region, so that lists and histories decode
// nothing. A row for every thread and region would be slower to add than the profile
// is to read, and larger than its files.
package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Variable names the store: a file, or a PostgreSQL URL.
const Variable = "STINT_DB"

// A Store is an open database, for one goroutine at a time.
type Store struct {
	db      *sql.DB
	dialect *dialect
	name    string

	unmigrated bool // it has version 1, and this user may only read it
}

// A dialect is all that differs between the databases.
type dialect struct {
	id           string // the type of a key that is never given out twice
	hasVersion   string // counts the tables named stint_version
	hasStrangers string // counts what shows that the database is another program's
	beforeCreate string
	lockSchema   string
	rowsAtOnce   int // in one INSERT
	explain      func(error) error
	forbids      func(error) bool // says that this user may not write
}

// Location returns what [Variable] names, or a file in the user's data folder.
func Location() (string, error) {
	if named := os.Getenv(Variable); named != "" {
		return named, nil
	}
	folder := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(folder) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; name a store with %s", err, Variable)
		}
		folder = filepath.Join(home, cmp.Or(map[string]string{"darwin": "Library/Application Support"}[runtime.GOOS], ".local/share"))
	}
	return filepath.Join(folder, "stint", "stint.db"), nil
}

// Create opens a store to add to it, and makes it if there is none.
func Create(ctx context.Context, location string) (*Store, error) { return open(ctx, location, true) }

// Open makes no file and no table: a store that does not exist is empty.
func Open(ctx context.Context, location string) (*Store, error) { return open(ctx, location, false) }

func open(ctx context.Context, location string, create bool) (s *Store, err error) {
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case scheme == "postgres" && isURL, scheme == "postgresql" && isURL:
		s, err = openPostgres(location)
	case isURL, meantForAServer(location):
		err = errors.New("a store is a file, or a URL such as postgres://user@host/database") // the location may hold a password
	default:
		s, err = openSQLite(location, create)
	}
	if errors.Is(err, errEmpty) {
		return openEmpty(ctx, location)
	} else if err != nil {
		return nil, err
	}
	s.db.SetMaxOpenConns(1)
	switch err := s.migrate(ctx, create); {
	case errors.Is(err, errEmpty):
		s.Close()
		return openEmpty(ctx, s.name)
	case err != nil:
		return nil, errors.Join(s.failed(err), s.Close())
	}
	return s, nil
}

// meantForAServer knows a mistyped URL and libpq's keywords, which must not become the name of a file.
func meantForAServer(location string) bool {
	return regexp.MustCompile(`^postgres(ql)?:|^[^/\\]*:[^/\\]*@|^\s*(host|hostaddr|port|dbname|user|service)\s*=|password\s*=`).MatchString(location)
}

// Close ends the connection.
func (s *Store) Close() error { return s.db.Close() }

// String names the store, without any password.
func (s *Store) String() string { return s.name }

// failed names the store in an error, and says what the database meant.
func (s *Store) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s, s.dialect.explain(err))
}

// change makes all of some changes, or none.
func (s *Store) change(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // the database does it anyway, if it cannot be told
		return err
	}
	return tx.Commit()
}

// each runs a query, and calls visit after scanning each row into fields.
func (s *Store) each(ctx context.Context, query string, args, fields []any, visit func()) error {
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return s.failed(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return s.failed(err)
		}
		visit()
	}
	return s.failed(rows.Err())
}

// parameters are the values that a statement binds. No user's text is ever part of its SQL.
type parameters []any

// bind returns the placeholders for some values.
func (p *parameters) bind(values ...any) string {
	marks := make([]string, len(values))
	for i, value := range values {
		*p = append(*p, value)
		marks[i] = fmt.Sprintf("$%d", len(*p))
	}
	return strings.Join(marks, ", ")
}

// digest stands for some texts in an index.
func digest(texts ...string) int64 {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return int64(binary.BigEndian.Uint64(sum[:]))
}
