// Package coreset reads and writes sets of cores as Linux lists them, as in 0-3,8.
package coreset

import (
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// A Set has a bit for each core. The zero Set is empty, and none is ever changed.
type Set struct{ bits big.Int }

const maxCores = 1 << 13

// Parse returns the empty set for anything that is no list.
func Parse(list string) (s Set) {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.ParseUint(from, 10, 16)
		last, errLast := strconv.ParseUint(to, 10, 16)
		if errFirst != nil || errLast != nil || first > last || last >= maxCores {
			return Set{}
		}
		var run big.Int
		s.bits.Or(&s.bits, run.Sub(run.Lsh(big.NewInt(1), uint(last+1)), new(big.Int).Lsh(big.NewInt(1), uint(first))))
	}
	return s
}

// Of returns the cores of which a function is true.
func Of(has func(core int) bool) (s Set) {
	for core := range maxCores {
		if has(core) {
			s.bits.SetBit(&s.bits, core, 1)
		}
	}
	return s
}

// Len returns the number of cores.
func (s Set) Len() (count int) {
	for _, word := range s.bits.Bits() {
		count += bits.OnesCount(uint(word))
	}
	return count
}

// Union returns the cores that are in either set.
func (s Set) Union(other Set) (both Set) {
	both.bits.Or(&s.bits, &other.bits)
	return both
}

// Within reports whether another set has all of these cores.
func (s Set) Within(other Set) bool { return new(big.Int).AndNot(&s.bits, &other.bits).Sign() == 0 }

func (s Set) String() string {
	var items []string
	for core := 0; core < s.bits.BitLen(); core++ {
		if s.bits.Bit(core) == 0 {
			continue
		}
		item := strconv.Itoa(core)
		if s.bits.Bit(core+1) == 1 {
			for s.bits.Bit(core+1) == 1 {
				core++
			}
			item += "-" + strconv.Itoa(core)
		}
		items = append(items, item)
	}
	return strings.Join(items, ",")
}
