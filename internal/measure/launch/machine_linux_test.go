package launch

import (
	"testing"
	"testing/fstest"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/record/ledger"
)

// A quota takes a control group of one's own, and so root. These files are as the kernel's documents give them.
func TestTheQuotaThatThrottlesIsRecorded(t *testing.T) {
	for groups, folder := range map[string]string{"0::/pod/app\n": "sys/fs/cgroup/pod", "3:cpu,cpuacct:/docker/7\n0::/\n": "sys/fs/cgroup/cpu,cpuacct"} {
		root := fstest.MapFS{
			"proc/self/cgroup":                            {Data: []byte(groups)},
			"sys/devices/system/cpu/online":               {Data: []byte("0-63\n")},
			"sys/fs/cgroup/pod/app/cpu.max":               {Data: []byte("max 100000\n")},
			"sys/fs/cgroup/pod/cpu.max":                   {Data: []byte("150000 100000\n")},
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  {Data: []byte("150000\n")},
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": {Data: []byte("100000\n")},
			folder + "/cpu.stat":                          {Data: []byte("nr_periods 100\nnr_throttled 5\n")},
		}
		standIn, err := ledger.NewStandIn(t.TempDir(), 0, 1)
		if err != nil {
			t.Fatal(err)
		}
		w := newMachineWatch(root, standIn.Writer)
		root[folder+"/cpu.stat"].Data = []byte("nr_periods 140\nnr_throttled 35\n")
		w.lookAtQuotas()
		got := standIn.Image().Process().Attributes
		if got[wellknown.QuotaKey] != "1.5" || got[wellknown.ThrottledKey] != "0.75" || got[wellknown.NodeCoresKey] != "0-63" {
			t.Errorf("%q: got %v", groups, got)
		}
	}
}
