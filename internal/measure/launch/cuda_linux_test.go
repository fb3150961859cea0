package launch_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/trial"
)

// cudaSite has a toolkit with the real headers, whose CUPTI and driver are a stand-in, and returns a program that uses it.
func cudaSite(t *testing.T) (*site, string) {
	t.Helper()
	headers := testenv.CUDAHeaders(t)
	kit := build(t, "toolkit", `mkdir -p "$0/lib" && ln -s `+headers+` "$0/include" &&
		cc -O1 -shared -fPIC -pthread -isystem `+headers+` -Wl,-soname,libcupti.so -o "$0/lib/libcupti.so" testdata/adapters/cupti.c -ldl`)
	lib := filepath.Join(bin, kit, "lib")
	program := build(t, "cuda", `cc -O1 -g -isystem `+headers+` -o "$0" testdata/adapters/cuda.c -L`+lib+` -Wl,-rpath,`+lib+` -lcupti`)
	s := newSite(t)
	s.env = append(s.env, "CUDA_HOME="+filepath.Dir(lib), "CUDA_INJECTION64_PATH=")
	return s, program
}

func withCUDA(command ...string) []string {
	return append([]string{"stint", "run", "-o", "out", "--cuda", "--"}, command...)
}

func TestCUDAWorkHangsUnderItsLaunch(t *testing.T) {
	s, program := cudaSite(t)
	s.run(withCUDA(program)...).expect(0)
	const caller, stencil = `^cuda => main => advance => `, `cudaLaunchKernel\(\) => stencil\(float\*, int\)$`
	p := s.open("out").complete().quiet().called(caller+`cudaLaunchKernel\(\)$`, 40).called(caller+stencil, 20).called(caller+`cuCtxSynchronize\(\)$`, 20)
	p.called(caller+`cuGraphLaunch\(\) => (first|second)$`, 40).called(`cuLaunchKernel|cuCtxGetDevice|fake_`, 0) // a sample may land in the stand-in
	_, seconds := p.onPaths(caller+stencil, trial.Exclusive, wellknown.DeviceTimeMetric)
	_, bytes := p.onPaths(caller+`cuMemcpyHtoD\(\) => \[CUDA memcpy HtoD]$`, trial.Exclusive, wellknown.CopiedMetric)
	if math.Abs(seconds-20*0.02) > 1e-6 || bytes != 20*4096 {
		t.Errorf("the kernel has %g s, and the copies have %g bytes", seconds, bytes)
	}
}

func TestLostCUDARecordsAreReported(t *testing.T) {
	s, program := cudaSite(t)
	s.run(withCUDA(program, "lose")...).expect(0)
	s.open("out").warns("lacks 3 of its kernels").called(`cudaLaunchKernel\(\) => stencil`, 20)
}

func TestCUDAGivesWay(t *testing.T) {
	t.Run("to the program", func(t *testing.T) {
		s, program := cudaSite(t)
		s.run(withCUDA(program, "profile")...).expect(0).prints("subscribed: 0\n")
		s.open("out").complete().warns("uses CUPTI itself").called(`cudaLaunchKernel\(\) => stencil`, 10)
	})
	t.Run("to an earlier client", func(t *testing.T) {
		s, program := cudaSite(t)
		s.env = append(s.env, "CUPTI_IS_TAKEN=1")
		s.run(withCUDA(program)...).expect(0, "another tool is using CUPTI")
	})
	t.Run("to the user's tool", func(t *testing.T) {
		s, _ := cudaSite(t)
		s.env = append(s.env, "CUDA_INJECTION64_PATH=libmine.so")
		s.run(withCUDA("printenv", "CUDA_INJECTION64_PATH")...).expect(0, "names another tool").prints("libmine.so\n")
	})
}

func TestCUDAIsMeasuredOnlyWhenAsked(t *testing.T) {
	s, program := cudaSite(t)
	s.run(measured(program)...).expect(0)
	s.open("out").lacks("stencil")
}

func TestMissingToolkitIsExplained(t *testing.T) {
	s := newSite(t)
	s.env = append(s.env, "CUDA_HOME="+s.dir)
	s.run(withCUDA("true")...).expect(0, "CUDA will not be measured: .* set CUDA_HOME")
}
