//go:build unix

// Package sparktest runs a standalone Spark cluster on the loopback interface, for tests and benchmarks.
package sparktest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
	"time"
)

// Workers is how many there are, each with one core.
const Workers = 2

// Find puts the Spark of tools/setup on the PATH, keeps Spark to the loopback interface,
// and says how to get one if there is none.
func Find() error {
	_, source, _, _ := runtime.Caller(0)
	os.Setenv("PATH", filepath.Join(source, "../../../../bin/.spark/bin")+":"+os.Getenv("PATH"))
	os.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	os.Setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
	if _, err := exec.LookPath("spark-class"); err != nil {
		return errors.New("there is no Spark: install micromamba and run tools/setup, or put conda-forge's pyspark on the PATH")
	}
	return nil
}

// A Cluster is a master and its workers.
type Cluster struct {
	Master string // its URL

	folder  string
	daemons []*exec.Cmd
}

// Start returns once the master listens; applications wait for the workers. Logs and work go in folder.
func Start(folder string) (*Cluster, error) {
	c := &Cluster{folder: folder}
	log, err := c.start("master.Master")
	for deadline := time.Now().Add(3 * time.Minute); err == nil && c.Master == ""; time.Sleep(100 * time.Millisecond) {
		var text []byte
		text, err = os.ReadFile(log)
		c.Master = string(bytes.TrimSpace(regexp.MustCompile(`spark://127\.0\.0\.1:\d+\s`).Find(text)))
		if time.Now().After(deadline) {
			err = fmt.Errorf("the master did not start:\n%s", text)
		}
	}
	for i := 0; err == nil && i < Workers; i++ {
		_, err = c.start("worker.Worker", "--cores", "1", "--memory", "1g", "--work-dir", filepath.Join(folder, fmt.Sprint("work", i)), c.Master)
	}
	if err != nil {
		c.Stop()
	}
	return c, err
}

func (c *Cluster) start(class string, args ...string) (logPath string, err error) {
	log, err := os.CreateTemp(c.folder, class+"-*.log")
	if err != nil {
		return "", err
	}
	defer log.Close()
	cmd := exec.Command("spark-class", append([]string{"org.apache.spark.deploy." + class, "--host", "127.0.0.1", "--port", "0", "--webui-port", "0"}, args...)...)
	cmd.Env = append(os.Environ(), "SPARK_LOCAL_DIRS="+c.folder, "SPARK_DAEMON_JAVA_OPTS=-Dspark.master.rest.enabled=false "+QuickJava)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = c.folder, log, log, &syscall.SysProcAttr{Setpgid: true}
	if err = cmd.Start(); err == nil {
		c.daemons = append(c.daemons, cmd)
	}
	return log.Name(), err
}

// QuickJava are options for a Java process that does little but start.
const QuickJava = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"

// Stop ends the daemons and their executors.
func (c *Cluster) Stop() {
	for _, daemon := range c.daemons {
		_, _ = syscall.Kill(-daemon.Process.Pid, syscall.SIGKILL), daemon.Wait() // it may be gone already
	}
}
