package nsys

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/stint/stint/internal/formats"
)

const magic = "SQLite format 3\x00"

// A database is an export, whose tables and columns vary with the version and with what was traced.
type database struct {
	*sql.DB
	tables map[string]bool
}

// withDatabase opens an export for the time of use. SQLite reads only files, so one that
// is gzipped or comes through a pipe is copied to the folder for temporary files.
func withDatabase(file *formats.File, use func(*database) error) error {
	content, err := file.OpenAt()
	if err != nil {
		return err
	}
	outer, _, _ := content.Outer()
	onDisk, isOnDisk := outer.(*os.File)
	if isOnDisk {
		defer onDisk.Close()
	}
	if err := checkHeader(content); err != nil {
		return file.Errorf("%w", err)
	}
	path := file.Path
	if !isOnDisk {
		if path, err = copyToTemporary(content); err != nil {
			return file.Errorf("%w", err)
		}
		defer os.Remove(path)
	}
	if err := withPath(path, use); err != nil {
		return file.Errorf("%w", err)
	}
	return nil
}

func checkHeader(content *io.SectionReader) error {
	var header [100]byte
	if n, _ := content.ReadAt(header[:], 0); !strings.HasPrefix(string(header[:n]), magic) {
		return errors.New("this is no SQLite file; `nsys export --type sqlite` writes one")
	}
	pageSize, pages := int64(binary.BigEndian.Uint16(header[16:])), int64(binary.BigEndian.Uint32(header[28:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	if size := max(pageSize*pages, int64(len(header))); content.Size() < size {
		return fmt.Errorf("the file is cut short: it has %d of %d bytes", content.Size(), size)
	}
	return nil
}

func copyToTemporary(content io.Reader) (string, error) {
	copied, err := os.CreateTemp("", "stint-nsys-")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(copied, content)
	if err = errors.Join(err, copied.Close()); err != nil {
		return "", errors.Join(err, os.Remove(copied.Name()))
	}
	return copied.Name(), nil
}

func withPath(path string, use func(*database) error) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// An immutable database gets no lock, journal or other file beside it.
	handle, err := sql.Open("sqlite", (&url.URL{Scheme: "file", OmitHost: true, Path: absolute, RawQuery: "mode=ro&immutable=1"}).String())
	if err != nil {
		return err
	}
	defer handle.Close()
	db := &database{handle, map[string]bool{}}
	var name string
	// A view could compute without end, so only tables count.
	err = db.each("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0", []any{&name}, func() error {
		db.tables[name] = true
		return nil
	})
	if err != nil {
		return err
	}
	if !db.tables[stringTable] {
		return errors.New("this database is no export of Nsight Systems: it lacks the table " + stringTable)
	}
	return use(db)
}

// each scans each row of a query into some variables, and then calls use.
func (db *database) each(query string, into []any, use func() error) error {
	rows, err := db.Query(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := use(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// A selection is some columns of a table, which need not exist.
type selection struct {
	table    string
	columns  []string // one that the table lacks is NULL
	distinct bool
}

// scan is each for a selection.
func (db *database) scan(s selection, into []any, use func() error) error {
	if !db.tables[s.table] {
		return nil
	}
	present, name := map[string]bool{}, ""
	err := db.each(fmt.Sprintf("SELECT name FROM pragma_table_info('%s')", s.table), []any{&name}, func() error {
		present[name] = true
		return nil
	})
	columns := make([]string, len(s.columns))
	for i, column := range s.columns {
		if columns[i] = "NULL"; present[column] {
			columns[i] = "[" + column + "]"
		}
	}
	verb := "SELECT "
	if s.distinct {
		verb = "SELECT DISTINCT "
	}
	if err == nil {
		err = db.each(verb+strings.Join(columns, ", ")+" FROM "+s.table, into, use)
	}
	if err != nil {
		return fmt.Errorf("the table %s: %w", s.table, err)
	}
	return nil
}

// dictionary returns a table's texts by their numbers.
func (db *database) dictionary(table, numberColumn, textColumn string) (map[int64]string, error) {
	texts := map[int64]string{}
	var number sql.NullInt64
	var text sql.NullString
	return texts, db.scan(selection{table: table, columns: []string{numberColumn, textColumn}}, []any{&number, &text}, func() error {
		texts[number.Int64] = text.String
		return nil
	})
}

// setting returns a value from a table of names and values, or "".
func (db *database) setting(table, wanted string) (found string, err error) {
	var name, value sql.NullString
	err = db.scan(selection{table: table, columns: []string{"name", "value"}}, []any{&name, &value}, func() error {
		if name.String == wanted {
			found = value.String
		}
		return nil
	})
	return found, err
}

// ranks returns MPI's rank of each process that has one.
func (db *database) ranks() (map[int64]int, error) {
	ranks := map[int64]int{}
	var thread int64
	var rank int32
	return ranks, db.scan(selection{table: "MPI_RANKS", columns: []string{"globalTid", "rank"}}, []any{&thread, &rank}, func() error {
		if rank >= 0 {
			ranks[processOf(thread)] = int(rank)
		}
		return nil
	})
}

// A global id has the thread's id in its last 24 bits, and the process's in the 24 before them.
const idBits, idMask = 24, 1<<24 - 1

func processOf(global int64) int64 { return global >> idBits }
