package disasm

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"strings"
	"testing"
)

// The bytes are GNU as's. A star marks each instruction whose time is that of an atomic update.
func TestAtomicUpdatesAreFound(t *testing.T) {
	for what, text := range map[string]string{
		"add to a counter":                     "488b17 *f0830201 83e801 75f4",
		"compare and swap a double":            "f2450f10340f *498b02 66480f6ec8 f2410f58ce 66480f7ecb *f0490fb11a 75ea",
		"the same with AVX":                    "*488b07 c4e1f96ec8 c5f358c8 c4e1f97eca *f0480fb117 75eb",
		"the same of a global":                 "*8b0500100000 8d5001 *f00fb115f50f0000 75f3",
		"load something else first":            "8b06 8d5001 *f00fb117",
		"load, and maybe update":               "8b07 85c0 7404 *f00fb117",
		"a fence":                              "f048830c2400 8b07",
		"an offset that looks like the prefix": "488b45f0 830701",
		"the same with AVX's load":             "c5fb1140f0 830701 c5f877 c4e37d19c1f0 830701 62f1fd481147f0 830701",
	} {
		padding := bytes.Repeat([]byte{0xc3}, 128)
		code, err := hex.DecodeString(strings.NewReplacer(" ", "", "*", "").Replace(text))
		if err != nil {
			t.Fatal(err)
		}
		code, at := bytes.Join([][]byte{padding, code, padding}, nil), len(padding)
		for instruction := range strings.FieldsSeq(text) {
			digits, want := strings.CutPrefix(instruction, "*")
			if at += len(digits) / 2; FollowsAtomic(elf.EM_X86_64, code, at) != want {
				t.Errorf("%s: %s gives %t", what, digits, !want)
			}
		}
	}
}
