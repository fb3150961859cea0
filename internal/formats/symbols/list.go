package symbols

import (
	"cmp"
	"debug/elf"
	"os"
	"slices"

	"github.com/stint/stint/internal/record/ledger"
)

// A Function is named as a sample in it would be.
type Function struct {
	Address uint64 // of its first instruction, as the file has it
	ledger.Place
}

// List returns every function of an executable or library, by address. Files are named
// as the compiler was given them, so that a timer keeps its name in another checkout.
func List(path string) (functions []Function, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	err = Guard(func() error {
		mod := module{keepRelative: true}
		if err := mod.open(ledger.Module{Path: path, Size: info.Size(), Modified: info.ModTime().Unix()}); err != nil {
			return err
		}
		for _, symbol := range mod.table.Functions {
			if places := mod.places(question{symbol.Value, true}); len(places) > 0 {
				functions = append(functions, Function{symbol.Value, places[0]})
			}
		}
		functions = append(functions, stubs(path)...)
		return nil
	})
	slices.SortFunc(functions, func(a, b Function) int { return cmp.Compare(a.Address, b.Address) })
	return functions, err
}

// stubs returns the libraries' functions for which an executable that is not position-independent has an address of its own.
func stubs(path string) (functions []Function) {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	symbols, _ := file.DynamicSymbols() // none, on an error
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF && symbol.Value != 0 {
			functions = append(functions, Function{symbol.Value, ledger.Place{Function: sourceName(symbol.Name, false)}})
		}
	}
	return functions
}
