package cube

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

var bigEndian, littleEndian = binary.BigEndian, binary.LittleEndian

// A part is one number that a cell holds.
type part struct {
	name     string
	offset   int
	width    int // of each term, in bytes
	terms    int // how many numbers in a row are summed
	integer  bool
	signed   bool
	rule     trial.Rule
	unsigned bool // a whole cell that cannot be negative, even where children exceed their parent
}

// A dataType is the layout of a cell.
type dataType struct {
	size    int
	parts   []part
	formula string // in CubePL, of the parts, if there are several
}

func double(name string, offset int, rule trial.Rule) part {
	return part{name: name, offset: offset, width: 8, terms: 1, rule: rule}
}

func single(p part) dataType { return dataType{size: p.offset + p.width*p.terms, parts: []part{p}} }

func integer(width int, signed bool) dataType {
	return single(part{width: width, terms: 1, integer: true, signed: signed, unsigned: !signed})
}

var dataTypes = map[string]dataType{
	"DOUBLE": single(double("", 0, trial.Sum)), "FLOAT": single(double("", 0, trial.Sum)),
	"MINDOUBLE": single(double("", 0, trial.Minimum)), "MAXDOUBLE": single(double("", 0, trial.Maximum)),

	"INT64": integer(8, true), "INTEGER": integer(8, true), "SIGNED INTEGER": integer(8, true),
	"INT32": integer(4, true), "INT": integer(4, true), "SIGNED INT": integer(4, true),
	"INT16": integer(2, true), "SHORT INT": integer(2, true), "SIGNED SHORT INT": integer(2, true),
	"INT8":   integer(1, true),
	"UINT64": integer(8, false), "UNSIGNED INTEGER": integer(8, false),
	"UINT32": integer(4, false), "UNSIGNED INT": integer(4, false),
	"UINT16": integer(2, false), "UNSIGNED SHORT INT": integer(2, false),
	"UINT8": integer(1, false), "CHAR": integer(1, false),

	"RATE":    {16, []part{double("amount", 0, trial.Sum), double("duration", 8, trial.Sum)}, "%s / %s"},
	"COMPLEX": {16, []part{double("real", 0, trial.Sum), double("imaginary", 8, trial.Sum)}, "sqrt(%s ^ 2 + %s ^ 2)"},
	"TAU_ATOMIC": {36, []part{
		{name: "count", width: 4, terms: 1, integer: true},
		double("min", 4, trial.Minimum), double("max", 12, trial.Maximum),
		double("sum", 20, trial.Sum), double("sumsqr", 28, trial.Sum),
	}, "%[4]s / %[1]s"},
}

var vectorType = lazyregexp.New(`^(NDOUBLES|HISTOGRAM) *\( *([1-9]\d{0,5}) *\)$`)

func parseType(name string) (dataType, bool) {
	name = strings.ToUpper(name)
	match := vectorType.FindStringSubmatch(name)
	if match == nil {
		dtype, known := dataTypes[name]
		return dtype, known
	}
	sum := double("", 0, trial.Sum)
	sum.terms, _ = strconv.Atoi(match[2])
	if match[1] == "HISTOGRAM" {
		sum.offset = 16 // past the minimum and the maximum
	}
	return single(sum), true
}

// largestCount is the last UINT64 that is not the trace of a counter that ran
// backwards. Those count as 0, as they do in Cube.
const largestCount = 0xFFFFFFFFFFFFFBFF

// isNative reports whether a cell is a float64 as this machine stores one.
func (p part) isNative(cellSize int, order binary.ByteOrder) bool {
	probe := []byte{0, 1}
	return cellSize == 8 && !p.integer && order.Uint16(probe) == binary.NativeEndian.Uint16(probe)
}

// decode reads the part from each cell of a row.
func (p part) decode(values []float64, row []byte, order binary.ByteOrder) {
	size := len(row) / len(values)
	if p.unsigned && size == 8 && order == binary.ByteOrder(littleEndian) { // visits and counters
		for i := range values {
			values[i] = count(littleEndian.Uint64(row[8*i : 8*i+8]))
		}
		return
	}
	for i := range values {
		values[i] = 0
		for term := range p.terms {
			values[i] += p.number(row[i*size+p.offset+term*p.width:], order)
		}
	}
}

func count(bits uint64) float64 {
	if bits > largestCount {
		return 0
	}
	return float64(bits)
}

func (p *part) number(field []byte, order binary.ByteOrder) float64 {
	bits := uint64(field[0])
	switch p.width {
	case 2:
		bits = uint64(order.Uint16(field))
	case 4:
		bits = uint64(order.Uint32(field))
	case 8:
		bits = order.Uint64(field)
	}
	switch spare := 64 - 8*p.width; {
	case !p.integer:
		return math.Float64frombits(bits)
	case p.signed:
		return float64(int64(bits<<spare) >> spare)
	}
	return count(bits)
}
