//go:build unix

// Package pgtest runs a real PostgreSQL on the loopback interface, for tests and benchmarks.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Server is a cluster of its own, in a temporary folder.
type Server struct {
	Password string

	folder   string
	port     int
	process  *exec.Cmd
	identity syscall.SysProcAttr
}

// Initdb names that program: Debian's, which is not on the PATH, or else any that is.
func Initdb() string {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return debian[len(debian)-1]
	}
	return "initdb"
}

// Start returns once the server answers. Each setting is NAME=VALUE.
func Start(settings ...string) (s *Server, err error) {
	initdb, err := exec.LookPath(Initdb())
	if err != nil {
		return nil, err
	}
	s = &Server{Password: rand.Text()}
	if s.port, err = FreePort(); err != nil {
		return nil, err
	}
	if s.folder, err = os.MkdirTemp("", "stint-postgres"); err != nil {
		return nil, err
	}
	if err := s.start(initdb, settings); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// FreePort returns one that nothing on the loopback interface listens on.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (s *Server) start(initdb string, settings []string) error {
	const nobody = 65534
	if os.Getuid() == 0 { // PostgreSQL refuses to run as root
		s.identity.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(s.folder, nobody, nobody); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(s.folder, "password"), []byte(s.Password), 0o644); err != nil {
		return err
	}
	create := s.Command(initdb, strings.Fields("-D data -U stint --pwfile password --auth md5 -E UTF8 --no-locale --no-sync")...)
	if output, err := create.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	args := []string{"-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", ""}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	s.process = s.Command(filepath.Join(filepath.Dir(initdb), "postgres"), args...)
	if err := s.process.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err := s.execute("SELECT 1"); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// Command returns one that runs as the server's user.
func (s *Server) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = s.folder, &s.identity
	return cmd
}

func (s *Server) url() string {
	return fmt.Sprintf("postgres://stint:%s@127.0.0.1:%d/postgres?sslmode=disable", s.Password, s.port)
}

func (s *Server) execute(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.url())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

// NewSchema returns the URL of an empty place for a store.
func (s *Server) NewSchema() (string, error) {
	name := "s" + strings.ToLower(rand.Text())
	return s.url() + "&search_path=" + name + "&application_name=" + name, s.execute("CREATE SCHEMA " + name)
}

// Stop ends the server, and removes its files.
func (s *Server) Stop() (err error) {
	if s.process != nil && s.process.Process != nil {
		err = errors.Join(s.process.Process.Signal(syscall.SIGQUIT), s.process.Wait())
	}
	return errors.Join(err, os.RemoveAll(s.folder))
}
