package trial

import (
	"cmp"
	"iter"
	"slices"
)

// A Row is one thread's values in a column. IDs ascend, and Values runs beside
// it. Rows alias the trial, and may share their IDs: copy one before changing it,
// or to keep it while its column changes.
type Row struct {
	IDs    []ID
	Values []float64
}

// At returns the value for an id, and whether the row has one.
func (r Row) At(id ID) (float64, bool) {
	if int(id) < len(r.IDs) && id >= 0 && r.IDs[id] == id { // dense rows need no search
		return r.Values[id], true
	}
	if i, found := slices.BinarySearch(r.IDs, id); found {
		return r.Values[i], true
	}
	return 0, false
}

func (r Row) sharesIDs(other Row) bool {
	return len(r.IDs) == len(other.IDs) && len(r.IDs) > 0 && &r.IDs[0] == &other.IDs[0]
}

// A Column holds one kind of value for every thread and row of a view. The
// zero Column is empty and adds by Sum.
type Column struct {
	Rule Rule
	// Zeros says that the source leaves out zeros, so that a missing cell is 0
	// rather than absent.
	Zeros bool
	// Aggregates, if set, supplies Total and Mean. The values are then such as
	// ratios, which mean nothing when added up, over threads or over rows.
	Aggregates Aggregates

	rows []growingRow // by Thread.slot
	flat *flattening  // if set, it has the rows instead
}

// isPending reports whether the rows are yet to be worked out.
func (c *Column) isPending() bool { return c.flat != nil && !c.flat.kept.Load() }

func (c *Column) all() []growingRow {
	if c.flat != nil {
		return c.flat.rows()
	}
	return c.rows
}

// pattern returns rows that have cells for the same threads as the column's, without working those out.
func (c *Column) pattern() []growingRow {
	if c.isPending() {
		return c.flat.tree.pattern()
	}
	return c.all()
}

// Aggregates are a column's values for all threads together, where no [Rule] gives them.
type Aggregates interface {
	Total() Row
	Mean(threads int) Row
}

// A growingRow takes cells in any order and sorts them in batches, since
// inserting each in its place would make loading quadratic.
type growingRow struct {
	Row
	sorted int     // cells before this one are in order
	thread *Thread // nil until it is given a cell
}

// Empty reports whether the source has no such values at all.
func (c *Column) Empty() bool {
	return !c.Zeros && !slices.ContainsFunc(c.pattern(), func(r growingRow) bool { return len(r.IDs) > 0 })
}

// Row returns the cells that a thread has.
func (c *Column) Row(th *Thread) Row {
	if rows := c.all(); th.slot < len(rows) {
		return rows[th.slot].settle(c.Rule)
	}
	return Row{}
}

// Rows yields the cells of each of some threads, with its index among them. A row lasts only until the next.
// For one pass over a large trial, this takes less memory than [Column.Row], which keeps all rows that it derives.
func (c *Column) Rows(threads []*Thread) iter.Seq2[int, Row] {
	if c.isPending() {
		return c.flat.stream(threads, true)
	}
	return func(yield func(int, Row) bool) {
		for i, th := range threads {
			if !yield(i, c.Row(th)) {
				return
			}
		}
	}
}

// At returns one value, and whether it is present.
func (c *Column) At(th *Thread, id ID) (float64, bool) {
	value, ok := c.Row(th).At(id)
	return value, ok || c.Zeros
}

// Add combines a value with what the cell holds, by the column's rule.
func (c *Column) Add(th *Thread, id ID, value float64) {
	r := c.grow(th)
	i, found := r.sorted, false
	if i > 0 && id <= r.IDs[i-1] {
		i, found = slices.BinarySearch(r.IDs[:r.sorted], id)
	}
	if found {
		r.Values[i] = c.Rule.Combine(r.Values[i], value)
		return
	}
	if i == len(r.IDs) {
		r.sorted++
	}
	r.IDs, r.Values = append(r.IDs, id), append(r.Values, value)
	if len(r.IDs) > 2*r.sorted+32 {
		r.settle(c.Rule)
	}
}

// Set replaces what a cell holds.
func (c *Column) Set(th *Thread, id ID, value float64) {
	r := c.grow(th)
	i, found := slices.BinarySearch(r.settle(c.Rule).IDs, id)
	if found {
		r.Values[i] = value
		return
	}
	r.IDs, r.Values = slices.Insert(r.IDs, i, id), slices.Insert(r.Values, i, value)
	r.sorted++
}

// unshare gives the column rows that it can change without affecting another.
func (c *Column) unshare() {
	c.rows, c.flat = slices.Clone(c.all()), nil
	for i := range c.rows {
		row := c.rows[i].settle(c.Rule)
		c.rows[i].Row = Row{slices.Clip(row.IDs), slices.Clone(row.Values)}
	}
}

func (c *Column) remove(th *Thread, id ID) {
	row := c.Row(th)
	if i, found := slices.BinarySearch(row.IDs, id); found {
		c.SetRow(th, Row{slices.Concat(row.IDs[:i], row.IDs[i+1:]), slices.Delete(row.Values, i, i+1)})
	}
}

// SetRow replaces all of a thread's cells. The column keeps row.Values, and
// never writes to row.IDs, so one slice of ids can serve many rows. Ids out of
// order are sorted, and repeated ones are combined.
func (c *Column) SetRow(th *Thread, row Row) {
	r := c.grow(th)
	r.Row, r.sorted = Row{slices.Clip(row.IDs), slices.Clip(row.Values)}, 0
	for r.sorted < len(r.IDs) && (r.sorted == 0 || r.IDs[r.sorted-1] < r.IDs[r.sorted]) {
		r.sorted++
	}
	r.settle(c.Rule)
}

// Total combines all threads by the column's rule.
func (c *Column) Total() Row {
	if c.Aggregates != nil {
		return c.Aggregates.Total()
	}
	if c.Rule == Sum {
		return c.sum()
	}
	return c.combineThreads(c.Rule)
}

func (c *Column) sum() Row {
	if c.isPending() {
		return c.flat.total()
	}
	return c.combineThreads(Sum)
}

// inThreadOrder keeps the last digit of a sum from depending on the order in which a reader met the threads.
func (c *Column) inThreadOrder() []*Thread {
	rows := c.pattern()
	threads := make([]*Thread, 0, len(rows))
	for i := range rows {
		if rows[i].thread != nil {
			threads = append(threads, rows[i].thread)
		}
	}
	slices.SortFunc(threads, func(a, b *Thread) int { return a.ID.Compare(b.ID) })
	return threads
}

func (c *Column) combineThreads(rule Rule) Row {
	var total accumulator
	var last Row
	lasting := !c.isPending()
	for _, row := range c.Rows(c.inThreadOrder()) {
		if lasting && rule == Sum && row.sharesIDs(last) { // all are present already
			for j, id := range row.IDs {
				total.values[id] += row.Values[j]
			}
			continue
		}
		total.addRow(row, rule)
		last = row
	}
	return total.take(nil)
}

// Mean divides the sum over threads by their number, which includes those that
// lack the value.
func (c *Column) Mean(threads int) Row {
	if c.Aggregates != nil {
		return c.Aggregates.Mean(threads)
	}
	mean := c.sum()
	for i := range mean.Values {
		mean.Values[i] /= float64(threads)
	}
	return mean
}

func (c *Column) grow(th *Thread) *growingRow {
	if c.flat != nil {
		c.rows, c.flat = c.flat.rows(), nil
	}
	if missing := th.slot + 1 - len(c.rows); missing > 0 {
		c.rows = append(c.rows, make([]growingRow, missing)...)
	}
	r := &c.rows[th.slot]
	r.thread = th
	return r
}

func (c *Column) settle() {
	for i := range c.rows {
		c.rows[i].settle(c.Rule)
	}
}

// settle sorts the row into new slices, as the old ids may be shared.
func (r *growingRow) settle(rule Rule) Row {
	if r.sorted == len(r.IDs) {
		return r.Row
	}
	order := make([]int32, len(r.IDs))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(r.IDs[a], r.IDs[b]), cmp.Compare(a, b)) })
	ids, values := make([]ID, 0, len(order)), make([]float64, 0, len(order))
	for _, i := range order {
		if last := len(ids) - 1; last >= 0 && ids[last] == r.IDs[i] {
			values[last] = rule.Combine(values[last], r.Values[i])
		} else {
			ids, values = append(ids, r.IDs[i]), append(values, r.Values[i])
		}
	}
	r.Row, r.sorted = Row{ids, values}, len(ids)
	return r.Row
}
