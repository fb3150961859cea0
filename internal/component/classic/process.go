package classic

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/stint/stint/internal/component/wiring"
)

// A process is a running host. libstint/cca/host.cc describes the messages.
type process struct {
	requests *os.File
	replies  *bufio.Reader
	// stop ends the requests, and so the process, and returns how it ended.
	stop func() error
}

func start(cmd *exec.Cmd) (*process, error) {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirRequests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer theirReplies.Close()
	cmd.ExtraFiles = []*os.File{theirRequests, theirReplies}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, requests.Close(), replies.Close())
	}
	return &process{requests, bufio.NewReader(replies), sync.OnceValue(func() error {
		defer replies.Close()
		requests.Close()
		return cmd.Wait()
	})}, nil
}

// errExited means that a component ended the process with status 0, which ends the script.
var errExited = errors.New("a component called exit")

// call returns the fields of the reply that follow its "ok".
func (p *process) call(request ...string) ([]string, error) {
	// If the process is gone, that shows in the reply.
	fmt.Fprintf(p.requests, "%d\x00%s\x00", len(request), strings.Join(request, "\x00"))
	reply, err := p.receive()
	switch {
	case err != nil:
		if err := p.stop(); err != nil {
			return nil, fmt.Errorf("the components' process ended: %w", err)
		}
		return nil, errExited
	case reply[0] == "ok":
		return reply[1:], nil
	case reply[0] == "wrong type":
		return nil, wiring.ErrWrongType
	}
	return nil, errors.New(strings.Join(reply[1:], " "))
}

func (p *process) receive() ([]string, error) {
	var fields []string
	for count := 1; len(fields) <= count; {
		field, err := p.replies.ReadString(0)
		if err != nil {
			return nil, err
		}
		if fields = append(fields, strings.TrimSuffix(field, "\x00")); len(fields) == 1 {
			if count, err = strconv.Atoi(fields[0]); err != nil || count < 1 {
				return nil, fmt.Errorf("a reply begins with %q", fields[0])
			}
		}
	}
	return fields[1:], nil
}
