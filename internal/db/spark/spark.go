// Package spark runs queries and conversions on an existing Spark, through spark-submit.
// Its application, job.py, knows nothing of profiles: a request tells it all.
package spark

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

//go:embed job.py
var job []byte

// A Cluster says where applications run.
type Cluster struct {
	Master   string   // as spark-submit takes it, such as spark://host:7077, yarn or local[4]
	Settings []string // each KEY=VALUE
}

var errNoSpark = errors.New(`spark-submit is neither in $SPARK_HOME/bin nor on the PATH.
On a cluster, load its module or set SPARK_HOME. Elsewhere, with Java 17 or newer:
  conda install -c conda-forge pyspark    or    pip install pyspark
Without --spark, stint does the same work on this machine`)

func launcher() (string, error) {
	name := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		if path, err := exec.LookPath(filepath.Join(home, "bin", name)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", errNoSpark
	}
	return path, nil
}

// submit runs the application, and has read take its reply. Spark's log is kept only after a failure.
func (c Cluster) submit(ctx context.Context, name string, request any, read func(*json.Decoder) error) error {
	submit, err := launcher()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "stint-spark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	script, requestPath, replyPath := filepath.Join(folder, "job.py"), filepath.Join(folder, "request"), filepath.Join(folder, "reply")
	encoded, err := json.Marshal(request)
	if err := errors.Join(err, os.WriteFile(script, job, 0o600), os.WriteFile(requestPath, encoded, 0o600)); err != nil {
		return err
	}
	log, err := os.CreateTemp("", "stint-spark-*.log")
	if err != nil {
		return err
	}
	defer log.Close()
	// The driver stays on this machine, where its reply is read.
	args := []string{"--master", c.Master, "--deploy-mode", "client", "--name", name}
	for _, setting := range c.Settings {
		args = append(args, "--conf", setting)
	}
	cmd := exec.CommandContext(ctx, submit, append(args, script, requestPath, replyPath)...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("on Spark at %s: %s\nSpark's log is in %s", c.Master, cause(replyPath+".error", log.Name(), err), log.Name())
	}
	if err := errors.Join(os.Remove(log.Name()), ctx.Err()); err != nil {
		return err
	}
	reply, err := os.Open(replyPath)
	if err != nil {
		return err
	}
	defer reply.Close()
	decoder := json.NewDecoder(reply)
	decoder.UseNumber()
	return read(decoder)
}

// cause picks what says most: the application's own error, or the first that the launcher logged.
func cause(errorPath, logPath string, exit error) string {
	if own, err := os.ReadFile(errorPath); err == nil {
		first, _, _ := strings.Cut(strings.TrimSpace(string(own)), "\n")
		return first
	}
	log, _ := os.ReadFile(logPath) // without it, the exit status remains
	if line := regexp.MustCompile(`(?m)( ERROR |^Error|^Exception|Error: |JAVA_HOME|No such file).*$`).Find(log); line != nil {
		return strings.TrimSpace(string(line))
	}
	return exit.Error()
}
