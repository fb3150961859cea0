package classify

import "github.com/stint/stint/trial"

// Owners returns for each call path the path that its own time is attributed to:
// itself, or the MPI, I/O or waiting call that it runs inside. So a path is inside
// MPI if its owner's region is of MPI. The classes are those of [Regions].
func Owners(t *trial.Trial, classes []trial.Class) []trial.ID {
	var none trial.Class
	return OwnersIn(t.Len(trial.Tree), func(id trial.ID) (trial.ID, *trial.Class) {
		path := t.Path(id)
		if t.Region(path.Region).Repeats { // it is in no total, so it must take no time from its callees
			return path.Parent, &none
		}
		return path.Parent, &classes[path.Region]
	})
}

// OwnersIn is [Owners] for any tree of n nodes in which parents precede their children.
func OwnersIn(n int, node func(trial.ID) (parent trial.ID, class *trial.Class)) []trial.ID {
	owners := make([]trial.ID, n)
	for id := range trial.ID(n) {
		owners[id] = id
		if parent, callee := node(id); parent != trial.None {
			if _, outer := node(owners[parent]); absorbs(outer, callee) {
				owners[id] = owners[parent]
			}
		}
	}
	return owners
}

// absorbs makes two exceptions: tasks run within OpenMP's barriers, and MPI-IO within HDF5.
func absorbs(outer, callee *trial.Class) bool {
	computes := outer.Activity == trial.Computing || outer.Activity == trial.Unclassified
	return outer.IsMPI() || !computes && outer.Paradigm != trial.OpenMP && !callee.IsMPI()
}
