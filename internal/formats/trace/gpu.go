package trace

import "github.com/stint/stint/trial"

// gpuGroup has the regions that are first met on a stream.
const gpuGroup = "GPU"

// Kernel describes a region that runs on a GPU. Its class is settled here, since a kernel may have any name.
func Kernel(name string) trial.Region {
	return trial.Region{Name: name, Class: trial.Class{Activity: trial.Computing, Role: trial.RoleFunction}}
}

// Copy describes a transfer to, from or within the memory of a GPU.
func Copy(name string) trial.Region {
	return trial.Region{Name: name, Class: trial.Class{Activity: trial.Communicating, Role: "data transfer"}}
}
