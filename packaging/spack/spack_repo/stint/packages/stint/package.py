from spack_repo.builtin.build_systems.go import GoPackage

from spack.package import *


class Stint(GoPackage):
    """Measures Go, C, C++, Fortran, MPI and OpenSHMEM programs, reads the profiles
    of other tools, and says where the time went."""

    homepage = "https://github.com/stint/stint"
    git = "https://github.com/stint/stint.git"

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("mpi", default=True, when="platform=linux", description="Build the MPI wrappers")

    depends_on("go@1.25:", type="build")
    depends_on("c", type="build", when="platform=linux")
    depends_on("fortran", type="build", when="platform=linux")
    depends_on("mpi", when="+mpi")

    build_directory = "cmd/stint"

    @property
    def ldflags(self):
        return [f"-X github.com/stint/stint/internal/cli.release={self.spec.version}"]

    @run_after("install", when="platform=linux")
    def install_runtime(self):
        """Compile now what stint would on first use, so that nodes need no compiler."""
        args = []
        if self.spec.satisfies("+mpi"):
            args = ["--build-for", self.spec["mpi"].libs[0]]
        Executable(self.prefix.bin.stint)("install", *args, self.prefix)

    @run_after("install")
    def install_manual(self):
        with working_dir(self.stage.source_path):
            go("run", "-modcacherw", "./packaging/manual", self.prefix.share)

    def test_eval(self):
        """Evaluate an expression with the installed stint"""
        stint = Executable(self.prefix.bin.stint)
        assert stint("eval", "6 * 7", output=str).strip() == "42"
