package otf2

import (
	"fmt"
	"slices"

	"github.com/stint/stint/internal/formats/trace"
)

// callingContext decodes an event of a trace with unwinding or sampling. Each states
// the whole stack, which is taken to stay as it is until the next.
func (d *decoder) callingContext(kind byte, f *fields) error {
	id, distance := d.global(contextMapping, f.number()), uint64(1)
	if kind != contextLeaveEvent {
		distance = f.number()
	}
	if distance == undefined {
		distance = 1
	}
	if f.broken {
		return errRecord
	}
	if err := d.unwind(id); err != nil {
		return err
	}
	// All but the last frame within the unwind distance are new, even if they have the old names.
	fresh := int(min(max(distance, 1)-1, uint64(len(d.wanted))))
	if kind == contextEnterEvent {
		fresh = max(fresh, 1)
	}
	kept := 0
	for kept < min(len(d.stack), len(d.wanted)-fresh) && d.stack[kept] == d.wanted[kept] {
		kept++
	}
	d.leaveTo(kept)
	for _, region := range d.wanted[kept:] {
		if err := d.handler.Enter(d.time, region); err != nil {
			return err
		}
		d.stack = append(d.stack, region)
	}
	if kind == contextLeaveEvent {
		d.leaveTo(len(d.stack) - 1)
	}
	return nil
}

// unwind sets wanted to the regions of a context, from the root on. The undefined context has none.
func (d *decoder) unwind(id uint64) error {
	d.wanted = d.wanted[:0]
	for id != undefined {
		context, defined := d.contexts[id]
		if !defined {
			return fmt.Errorf("the calling context %d is not defined", id)
		}
		region, err := d.region(context.region)
		if err != nil {
			return err
		}
		if len(d.wanted) == trace.MaxDepth {
			return trace.ErrTooDeep
		}
		d.wanted, id = append(d.wanted, region), context.parent
	}
	slices.Reverse(d.wanted)
	return nil
}

func (d *decoder) leaveTo(depth int) {
	for len(d.stack) > max(depth, 0) {
		d.handler.Leave(d.time, d.stack[len(d.stack)-1])
		d.stack = d.stack[:len(d.stack)-1]
	}
}
