package archive

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/stint/stint/internal/db/tables"
)

const (
	batchRows = 1024
	// groupRows bounds the writer's memory, and lets Spark share a large trial among tasks.
	groupRows = 1 << 20
)

// schemaOf goes by way of a struct, since a parquet.Group would sort the columns by name.
func schemaOf(table *tables.Table) *parquet.Schema {
	var fields []reflect.StructField
	for i, c := range table.Columns {
		kind, options := reflect.TypeFor[*float64](), ""
		switch c.Type {
		case tables.Integer:
			kind, options = reflect.TypeFor[*int64](), ",dict"
		case tables.Text:
			kind, options = reflect.TypeFor[*string](), ",dict"
		}
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Column", i), Type: kind, Tag: reflect.StructTag(fmt.Sprintf("parquet:%q", c.Name+options))})
	}
	return parquet.NewSchema(table.Name, parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface()))
}

func write(w io.Writer, table *tables.Table, rows tables.Rows) error {
	writer := parquet.NewWriter(w, schemaOf(table), parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	width := len(table.Columns)
	values := make([]parquet.Value, 0, batchRows*width)
	flush := func() error {
		_, err := writer.WriteRows(slices.Collect(slices.Chunk(parquet.Row(values), width)))
		values = values[:0]
		return err
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		for column, value := range row {
			if value == nil {
				values = append(values, parquet.NullValue().Level(0, 0, column))
			} else {
				values = append(values, parquet.ValueOf(value).Level(0, 1, column))
			}
		}
		if len(values) == cap(values) {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := flush(); err != nil {
		return err
	}
	return writer.Close()
}

// read visits the rows that match, until visit returns false.
func read(path string, table *tables.Table, match tables.Match, visit func(tables.Row) bool) error {
	content, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return err
	}
	file, err := parquet.OpenFile(content, info.Size(), parquet.SkipPageIndex(true))
	if err != nil {
		return err
	}
	if !slices.EqualFunc(file.Schema().Fields(), schemaOf(table).Fields(), func(a, b parquet.Field) bool {
		return a.Name() == b.Name() && a.Leaf() && !a.Repeated() && a.Type().Kind() == b.Type().Kind()
	}) {
		return fmt.Errorf("its columns are not those of %s", table.Name)
	}
	reader := parquet.NewReader(file)
	defer reader.Close()
	batch, row := make([]parquet.Row, min(batchRows, max(file.NumRows(), 1))), make(tables.Row, len(table.Columns))
	for {
		count, err := reader.ReadRows(batch)
		for _, values := range batch[:count] {
			if fill(row, values, match) && !visit(row) {
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// fill reports whether the row matches. It keeps a text that repeats, as most do.
func fill(row tables.Row, values parquet.Row, match tables.Match) bool {
	for i, value := range values {
		switch before, isText := row[i].(string); {
		case value.IsNull():
			row[i] = nil
		case value.Kind() == parquet.Int64:
			row[i] = value.Int64()
		case value.Kind() == parquet.Double:
			row[i] = value.Double()
		case !isText || before != string(value.ByteArray()):
			row[i] = string(value.ByteArray())
		}
		if wanted, ok := match[i]; ok && wanted != row[i] {
			return false
		}
	}
	return true
}
