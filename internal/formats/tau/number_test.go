package tau

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
)

// checkNumber compares with the library, at the end of the text and before more of it.
func checkNumber(t *testing.T, word string) {
	want, err := formats.ParseFloat(word)
	for _, rest := range []string{"", " 12345678 GROUP"} {
		var got [1]float64
		n := readNumbers([]byte(" "+word+rest), got[:])
		if (err != nil) != (n < 0) || err == nil && (n != 1+len(word) || got[0] != want) {
			t.Fatalf("%q is read as %v of length %d, want %v, %v", word+rest, got[0], n, want, err)
		}
	}
}

func TestNumbersAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		value := random.Float64() * math.Pow10(random.IntN(30)-8)
		checkNumber(t, fmt.Sprintf("%.*G", 1+random.IntN(19), value))
		checkNumber(t, fmt.Sprintf("%.*f", random.IntN(12), value))
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0", "12345678", "9007199254740993", "18446744073709551617", "1.", ".5", "-1", "1E+16", "12:", "1.2.3", "inf"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' }) {
			checkNumber(t, word)
		}
	})
}
