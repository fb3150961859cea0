package launch

import (
	"cmp"
	"slices"
	"strings"
)

// A wordSet is a list of options without their dashes.
type wordSet string

func (s wordSet) has(word string) bool { return slices.Contains(strings.Fields(string(s)), word) }

// The options of Open MPI 4 and 5, of Hydra, in MPICH and Intel MPI, and of PALS. One name
// can stand for any of them, and those on which they disagree, such as -d, are left out.
const (
	mpirunFlags wordSet = `allow-run-as-root bind-to-core bind-to-socket bycore bynode byslot continuous
		debug-daemons debug-daemons-file debug-devel disable-auto-cleanup disable-hostname-propagation
		disable-recovery disable-x display-allocation display-comm display-comm-finalize display-devel-allocation
		display-devel-map display-map display-topo do-not-launch do-not-resolve enable-recovery enable-x envall
		envnone genvall genvnone get-stack-traces hetero-nodes l leave-session-attached merge-stderr-to-stdout
		no-abort-on-failure no-aggregate-help no-app-prefix no-vni nolocal nooversubscribe noprefix novm oversubscribe
		pernode pmi-port prepend-rank print-all-exitcodes print-rank-map q quiet report-bindings
		report-child-jobs-separately report-state-on-timeout show-progress skip-launch-node stop-on-exec tag-output
		timestamp-output uniform-nodes use-hwthread-cpus v verbose xml`
	mpirunOneValue wordSet = `H N am amca app-pmix-prefix arch bind-to binding bindto bootstrap bootstrap-exec c
		cpu-bind cpu-list cpu-set cpus-per-proc cpus-per-rank default-hostfile demux depth display dvm envlist
		errfile-pattern f forward-signals genvlist gpu-support gpus-per-proc gwdir host hostfile hosts iface
		initial-errhandler launch-agent launcher launcher-exec localhost machinefile map-by mapby max-restarts
		max-vm-size membind memory-alloc-kinds n nameserver np npernode npersocket ompi-server order-nodes
		outfile-pattern output output-directory output-filename perhost personality ppn ppr prefix preload-files
		prepend-pattern pset rank-by rankby rankfile report-pid report-uri rf rmk rtos runtime-options spawn-timeout
		stdin stream-buffering timeout tmpdir topolib tune usize wd wdir with-ft x xml-file xterm`
	mpirunTwoValues wordSet = `env genv gmca gomca gpmixmca mca omca pmixmca prtemca`
	mpirunFolders   wordSet = `gwdir wd wdir`
	// These take programs from a file, or do something with the program's own file.
	mpirunOpaque wordSet = `app configfile debug gdb gtool index-argv-by-rank path preload-binary s set-cwd-to-session-dir tv`
)

func mpirunOption(words []string) option {
	name, value, joined := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
	if !joined && len(words) > 1 {
		value = words[1]
	}
	found := option{}
	switch {
	case mpirunOpaque.has(name):
	case joined, mpirunFlags.has(name):
		found.words = 1
	case mpirunOneValue.has(name), strings.HasSuffix(name, "env") && mpirunTwoValues.has(name) && strings.Contains(value, "="):
		found.words = 2
	case mpirunTwoValues.has(name):
		found.words = 3
	default:
		return unknownOption
	}
	if mpirunFolders.has(name) {
		found.dir = value
	}
	return found
}

// The options of srun. One whose value is optional counts as a flag, since that value is always joined to it.
const (
	srunFlags wordSet = `compress contiguous disable-status exact exclusive external-launcher hold immediate
		kill-on-bad-exit label nice no-allocate no-kill overcommit overlap oversubscribe preserve-env propagate pty
		quiet quit-on-interrupt reboot resv-ports spread-job unbuffered use-min-nodes verbose whole x11`
	srunOneValue wordSet = `accel-bind account acctg-freq bb bbf bcast-exclude begin chdir cluster
		cluster-constraint clusters comment constraint core-spec cores-per-socket cpu-bind cpu-freq cpu_bind
		cpus-per-gpu cpus-per-task deadline delay-boot dependency distribution epilog error exclude export extra
		extra-node-info gid gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket gpus-per-task gres gres-flags
		het-group hint input job-name jobid licenses mail-type mail-user mcs-label mem mem-bind mem-per-cpu
		mem-per-gpu mincpus mpi msg-timeout network nodefile nodelist nodes ntasks ntasks-per-core ntasks-per-gpu
		ntasks-per-node ntasks-per-socket open-mode output partition power prefer priority profile prolog qos relative
		reservation segment signal slurmd-debug sockets-per-node switches task-epilog task-prolog tasks-per-node
		thread-spec threads threads-per-core time time-min tmp tres-bind tres-per-task uid wait wckey`
	// Beside those that handle the program's file, these start it in an image, which will not have stint.
	srunOpaque wordSet = `bcast container container-id container-image container-name environment multi-prog send-libs`

	srunShortFlags    = "EHOQXZlsuv"
	srunShortOptional = "IKk"
	srunShortValues   = "ABCDFGJLMNSTWbcdeimnopqrtwx"
)

func srunOption(words []string) option {
	next := ""
	if len(words) > 1 {
		next = words[1]
	}
	long, isLong := strings.CutPrefix(words[0], "--")
	if !isLong {
		return srunShortOptions(words[0][1:], next)
	}
	name, value, joined := strings.Cut(long, "=")
	found := option{}
	switch {
	case srunOpaque.has(name):
	case joined, srunFlags.has(name):
		found.words = 1
	case srunOneValue.has(name):
		found.words = 2
	default:
		return unknownOption
	}
	if name == "chdir" {
		found.dir = cmp.Or(value, next)
	}
	return found
}

// srunShortOptions reads a cluster such as -lun4.
func srunShortOptions(letters, next string) option {
	letters = strings.TrimLeft(letters, srunShortFlags)
	if letters == "" || strings.Contains(srunShortOptional, letters[:1]) {
		return option{words: 1}
	}
	if !strings.Contains(srunShortValues, letters[:1]) {
		return unknownOption
	}
	found, value := option{words: 1}, letters[1:]
	if value == "" {
		found.words, value = 2, next
	}
	if letters[0] == 'D' {
		found.dir = value
	}
	return found
}
