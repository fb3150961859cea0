package perfsample

import "runtime"

// A register has one number in perf's records and another in DWARF.
type register struct{ perf, dwarf int }

// programCounter is where a sample keeps it, past all of DWARF's general registers.
const programCounter = 32

// These are empty on a machine that is not known. The registers are those that a
// function must preserve, in perf's order; linkRegister is 0 where calls push their return address.
var sampledRegisters, stackPointer, linkRegister = func() ([]register, int, int) {
	switch runtime.GOARCH {
	case "amd64":
		return []register{{1, 3}, {6, 6}, {7, 7}, {8, programCounter}, {18, 10}, {20, 12}, {21, 13}, {22, 14}, {23, 15}}, 7, 0
	case "arm64":
		var registers []register
		for number := 19; number <= programCounter; number++ {
			registers = append(registers, register{number, number})
		}
		return registers, 31, 30
	}
	return nil, 0, 0
}()

func registerMask() (mask uint64) {
	for _, r := range sampledRegisters {
		mask |= 1 << r.perf
	}
	return mask
}
