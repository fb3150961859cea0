package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var sqliteDialect = &dialect{
	id:           "INTEGER PRIMARY KEY AUTOINCREMENT",
	hasVersion:   "SELECT count(*) FROM sqlite_schema WHERE name = 'stint_version'",
	hasStrangers: "SELECT count(*) FROM sqlite_schema WHERE NOT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'stint_version')",
	beforeCreate: "PRAGMA auto_vacuum = FULL", // so that removing a trial gives its space back
	rowsAtOnce:   1,                           // there is no round trip to save
	explain:      explainSQLite,
	forbids:      forbidsSQLite,
}

// sqliteOptions keep the rollback journal, since a write-ahead log does not work on the
// network file systems where clusters keep home folders. Writers take the lock as they
// begin, and so wait their turn where they would otherwise deadlock.
const sqliteOptions = "?_txlock=immediate&_busy_timeout=600000&_foreign_keys=on&_pragma=case_sensitive_like(on)"

func openSQLite(path string, create bool) (*Store, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	source := (&url.URL{Scheme: "file", OmitHost: true, Path: absolute}).String() // after "//", a drive letter would be a host
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a folder, and a store is a file such as %s", path, filepath.Join(path, "stint.db"))
	case err == nil:
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case !create:
		return nil, errEmpty
	default:
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
	}
	db, err := sql.Open("sqlite", source+sqliteOptions)
	return &Store{db: db, dialect: sqliteDialect, name: path}, err
}

// openEmpty stands in for a store that has not been made.
func openEmpty(ctx context.Context, name string) (*Store, error) {
	db, err := sql.Open("sqlite", ":memory:"+sqliteOptions)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db: db, dialect: sqliteDialect, name: name}
	return s, s.migrate(ctx, true)
}

func explainSQLite(err error) error {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return err
	}
	switch failure.Code() & 0xff { // without the extended code
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return fmt.Errorf("%w; the store is as it was, so free some space or check the disk, and try again", err)
	case sqlite3.SQLITE_NOTADB:
		return errNotAStore
	case sqlite3.SQLITE_BUSY:
		return errors.New("another program has kept the store locked for ten minutes")
	}
	if forbidsSQLite(err) {
		return fmt.Errorf("%w; check the permissions of the file and of its folder", err)
	}
	return err
}

func forbidsSQLite(err error) bool {
	var failure *sqlite.Error
	return errors.As(err, &failure) && (failure.Code()&0xff == sqlite3.SQLITE_READONLY || failure.Code()&0xff == sqlite3.SQLITE_CANTOPEN)
}
