package launch_test

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/testenv/mpitest"
)

// clusterFlags put ranks 0 and 1 on node1, and 2 and 3 on node2.
var clusterFlags = map[string]string{
	"openmpi": "--allow-run-as-root --bind-to none --mca plm_rsh_agent on --mca plm_rsh_no_tree_spawn 1 " +
		"--mca pml ob1 --mca btl self,tcp --mca mpi_yield_when_idle 1 --host node1:2,node2:2 -np 4",
	// Over TCP, MPICH 4.0 often hangs in MPI_Finalize.
	"mpich": "-launcher ssh -launcher-exec cluster/on -genv UCX_TLS self,sysv -hosts node1:2,node2:2 -np 4",
}

// clusterSession runs a job, loses the node that a line of input names, and lasts until node1 is tidy.
const clusterSession = `"$@" &
	if read node; then lose $node; fi
	wait $!; status=$?
	while [ "$(on node1 ls $STINT_LOCAL_DIR)" ]; do sleep 0.1; done
	exit $status`

// onCluster is eachWay for four ranks on two nodes.
func onCluster(t *testing.T, how string, test func(*site, *job)) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		t.Parallel()
		script, _ := filepath.Abs("testdata/cluster.sh")
		cluster := []string{"sh", script, "sh", "-c", clusterSession, "sh"}
		launcher := append([]string{mpi.Tool("mpirun")}, strings.Fields(clusterFlags[mpi.Name])...)
		stint := []string{"stint", "run", "-o", "out", "--checkpoint", "100ms", "--"}
		for name, words := range map[string][]string{"outside": slices.Concat(stint, launcher), "inside": slices.Concat(launcher, stint)} {
			t.Run(name, func(t *testing.T) {
				s := newSite(t)
				s.needNamespaces()
				mpitest.Need(t, "ip", "pgrep")
				test(s, s.start(slices.Concat(cluster, words, []string{ranks(t, mpi), how})...))
			})
		}
	})
}

func TestTwoNodes(t *testing.T) {
	onCluster(t, "", func(s *site, j *job) {
		j.finish().expect(0, ": 4 ranks", "stint report out\n")
		if p := s.open("out").complete().calls("", "MPI_Barrier()", 12); p.Metadata["Hosts"] != "node1,node2" {
			s.Errorf("the hosts are %q", p.Metadata["Hosts"])
		}
	})
}

func TestNodeIsLost(t *testing.T) {
	onCluster(t, "hang", func(s *site, j *job) {
		s.eventually("the checkpoints show where the ranks wait", func() bool {
			t, err := format.Open(filepath.Join(s.dir, "out"))
			p := profile{t, s.T}
			return err == nil && strings.HasSuffix(p.whereabouts(0), "MPI_Recv()") &&
				strings.HasSuffix(p.whereabouts(2), "MPI_Finalize()") && strings.HasSuffix(p.whereabouts(3), "MPI_Finalize()")
		})
		s.eventually("both nodes' time series have come", func() bool {
			series, _ := run.Follow(filepath.Join(s.dir, "out"))
			return len(series.Nodes) == 2
		})
		if screen := s.run("stint", "top", "--interval=1ms", "out").expect(0).stdout; !strings.Contains(screen, "MPI_Finalize") || !strings.Contains(screen, "node2 (ranks 2-3)") {
			s.Errorf("stint top shows\n%s", screen)
		}
		_, _ = io.WriteString(j.input, "node2\n")
		j.finish().expect(failure)
		s.open("out").calls("", "MPI_Barrier()", 12).halted(0, `(killed by SIG\w+|died) in MPI_Recv`).halted(3, "last checkpoint in MPI_Finalize").
			warns("node2 (ranks 2-3) is still at work or was lost")
	})
}
