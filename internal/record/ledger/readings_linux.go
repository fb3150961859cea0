package ledger

import (
	"errors"
	"os"
	"sync/atomic"
)

const (
	// readingsOfALife is how many a process gets for the time that it has lived, once it is old enough.
	readingsOfALife = 128
	// A file that has more than these is thinned.
	mostReadings     = 2 * readingsOfALife
	mostBytesAThread = 256 << 10
)

// A chronicle is the file of readings that a watcher keeps.
type chronicle struct {
	*gauge
	path  string
	data  []byte
	count int
	last  uint64
	saved bool // the file has all of data
}

// TakeReading adds to the process's timeline, if that is due. Only one watcher may call it at a time, and the next goes on with the file.
func (w *Watcher) TakeReading() error {
	h := w.header
	now, c := readClock(h.Clock), &w.chronicle
	if less(now, c.last) < less(now, h.Started)/readingsOfALife {
		return nil
	}
	live, err := w.liveCells()
	if err != nil {
		return err
	}
	if c.gauge == nil {
		c.path = w.file.Name() + TimelineExtension
		earlier, _ := os.ReadFile(c.path) // only another collector leaves one
		readings := decodeReadings(earlier, len(live))
		c.gauge = newGauge(readings, len(live))
		c.replace(readings)
	}
	if atomic.LoadUint64(&h.FirstPause) != 0 {
		live = copyImage(live).unpaused()
	}
	before := len(c.data)
	c.data, c.count, c.last = c.read(live, now).appendTo(c.data), c.count+1, now
	if room := mostBytesAThread * c.threads; c.count > mostReadings || len(c.data) > room {
		// Room is left for many more, so that this is rare.
		for parts := min(c.count, readingsOfALife); parts > 0 && (c.count > readingsOfALife || len(c.data) > room*2/3); parts = parts * 3 / 4 {
			c.replace(thinned(decodeReadings(c.data, len(live)), h.Started, parts))
		}
	}
	return c.save(before)
}

func (c *chronicle) replace(readings []reading) {
	c.data, c.count, c.saved = nil, len(readings), false
	for _, r := range readings {
		c.data = r.appendTo(c.data)
	}
}

// save appends the data from some place on, or else writes all of it at a stroke.
func (c *chronicle) save(from int) error {
	if c.saved {
		file, err := os.OpenFile(c.path, os.O_WRONLY|os.O_APPEND, 0)
		if err == nil {
			_, err = file.Write(c.data[from:])
			err = errors.Join(err, file.Close())
		}
		if err == nil {
			return nil
		}
	}
	draft := c.path + ".draft"
	err := os.WriteFile(draft, c.data, 0o600)
	if err == nil {
		err = os.Rename(draft, c.path)
	}
	if c.saved = err == nil; !c.saved {
		_ = os.Remove(draft) // the first error is the one to report
	}
	return err
}
