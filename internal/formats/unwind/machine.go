package unwind

// A Register has one number in perf's records and another in DWARF.
type Register struct{ Perf, DWARF int }

// ProgramCounter is where a [State] keeps it, past all of DWARF's general registers.
const ProgramCounter = 32

// A Machine is the registers that unwinding needs. Its numbers are DWARF's.
type Machine struct {
	Preserved                  []Register // by every function, in perf's order
	StackPointer, FramePointer int
	LinkRegister               int // 0 where calls push their return address
}

// MachineOf takes Go's name for an architecture, or Linux's. It returns nil for one that is not known.
func MachineOf(architecture string) *Machine {
	switch architecture {
	case "amd64", "x86_64":
		return &Machine{[]Register{{1, 3}, {6, 6}, {7, 7}, {8, ProgramCounter}, {18, 10}, {20, 12}, {21, 13}, {22, 14}, {23, 15}}, 7, 6, 0}
	case "arm64", "aarch64":
		m := &Machine{nil, 31, 29, 30}
		for number := 19; number <= ProgramCounter; number++ {
			m.Preserved = append(m.Preserved, Register{number, number})
		}
		return m
	}
	return nil
}

// Mask has a bit for each preserved register, as perf_event_open takes them.
func (m *Machine) Mask() (mask uint64) {
	for _, r := range m.Preserved {
		mask |= 1 << r.Perf
	}
	return mask
}
