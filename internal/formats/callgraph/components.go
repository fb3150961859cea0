package callgraph

import "slices"

// Components groups functions into cycles of calls. A function that is in none is a group of its own.
// It is Tarjan's algorithm, so each group comes after all that it calls.
func Components[F comparable](functions []F, callees func(F) []F) (groups [][]F) {
	const finished = -1
	var open []F
	places := map[F]int{} // among the open ones
	var visit func(F) (lowest int)
	visit = func(f F) int {
		if at, visited := places[f]; visited {
			return at
		}
		first := len(open)
		lowest := first
		places[f], open = first, append(open, f)
		for _, callee := range callees(f) {
			if at := visit(callee); at != finished {
				lowest = min(lowest, at)
			}
		}
		if lowest < first {
			return lowest
		}
		for _, member := range open[first:] {
			places[member] = finished
		}
		groups, open = append(groups, slices.Clone(open[first:])), open[:first]
		return finished
	}
	for _, f := range functions {
		visit(f)
	}
	return groups
}
