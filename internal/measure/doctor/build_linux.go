package doctor

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/stint/stint/internal/measure/toolchain"
)

// Examine runs the checks, and tells progress of what it has to build.
func Examine(ctx context.Context, progress io.Writer) Findings {
	core, err := toolchain.BuildCore(ctx, progress)
	fs := Findings{checkCompiler(), checkCache(), found(works, "runtime", "%s", core)}
	if err == nil {
		fs = slices.Concat(fs, Findings{checkFortran(ctx, core, progress)}, checkWrappers(ctx, core, progress), Findings{checkSampling(ctx, progress)})
	} else {
		fs[len(fs)-1] = found(broken, "runtime", "%v; or use a stint that `stint install` has prepared; without it there is no MPI, OpenSHMEM or sampling", err)
	}
	return append(fs, checkClock(), checkPerfEvents(), checkKernelCounters(), checkHardwareCounters(), checkStorage())
}

func checkCompiler() finding {
	path, err := toolchain.CompilerPath()
	if err != nil {
		return found(lacks, "C compiler", "%v; what is already built works without one", err)
	}
	return found(works, "C compiler", "%s", path)
}

func checkCache() finding {
	root, err := toolchain.CacheRoot()
	if err != nil {
		return found(lacks, "cache", "%v", err)
	}
	scratch, err := scratchIn(root)
	if err != nil {
		return found(lacks, "cache", "%v; set STINT_CACHE to a folder that you can write to", err)
	}
	os.Remove(scratch)
	return found(works, "cache", "%s", root)
}

func scratchIn(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	return os.MkdirTemp(dir, ".stint-doctor-")
}

func checkFortran(ctx context.Context, core toolchain.Core, progress io.Writer) finding {
	module, err := core.BuildFortranModule(ctx, progress)
	if err != nil {
		return found(lacks, "Fortran module", "%v; only building a program with `use stint` needs it", err)
	}
	return found(works, "Fortran module", "for %s", module.Compiler)
}

func checkWrappers(ctx context.Context, core toolchain.Core, progress io.Writer) (fs Findings) {
	implementations, err := core.BuildForAll(ctx, progress)
	if err != nil {
		return Findings{found(lacks, "MPI and OpenSHMEM", "%v", err)}
	}
	for _, standard := range []struct{ name, compiler string }{{"MPI", "mpicc"}, {"OpenSHMEM", "oshcc"}} {
		before := len(fs)
		for _, i := range implementations {
			if i.Standard == standard.name && i.Err == nil {
				fs = append(fs, found(works, i.Standard, "%s, from %s", i.Library, i.Compiler))
			} else if i.Standard == standard.name {
				fs = append(fs, found(lacks, i.Standard, "%v; load the modules that %s needs, or install its development package", i.Err, i.Compiler))
			}
		}
		if len(fs) > before {
			continue
		}
		for _, library := range core.Wrapped(standard.name) {
			fs = append(fs, found(works, standard.name, "%s, built earlier", library))
		}
		if len(fs) == before {
			fs = append(fs, found(lacks, standard.name, "no %s with a shared library is on PATH; load its module, or run `stint config --build-for PROGRAM`", standard.compiler))
		}
	}
	return fs
}
