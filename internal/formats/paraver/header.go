package paraver

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// maxThreads is far above what Extrae is run on.
const maxThreads = 1 << 20

// A header is the first line of a trace:
//
//	#Paraver (date):end[_unit]:nodes(cpus,...):applications:tasks(threads:node,...)[,communicators]:...
type header struct {
	date         string
	end          uint64
	perSecond    float64
	applications [][]task

	tasks, threads int // of all applications
}

type task struct {
	threads, node int
	rank, first   int // the tasks and threads before it, numbered on from one application to the next
}

var (
	headerStart = lazyregexp.New(`^#Paraver ?\(([^)]*)\):(\d+)(?:_([num]s))?:\d+(?:\([\d,]*\))?:(\d+)`)
	application = lazyregexp.New(`^:(\d+)\(([\d:,]+)\)(?:,\d+)?`)
)

func parseHeader(line string) (h header, err error) {
	match := headerStart.FindStringSubmatch(line)
	if match == nil {
		return h, errors.New("the header does not start with a date, an end time, nodes and applications")
	}
	h.date, h.perSecond = match[1], perSecond[cmp.Or(match[3], "us")]
	if h.end, err = strconv.ParseUint(match[2], 10, 64); err != nil {
		return h, errors.New("the end time is over 64 bits")
	}
	declared := match[4]
	for {
		line = line[len(match[0]):]
		if match = application.FindStringSubmatch(line); match == nil {
			break
		}
		tasks, err := h.parseTasks(match[2])
		if err != nil {
			return h, err
		}
		h.applications = append(h.applications, tasks)
	}
	if h.threads == 0 || strconv.Itoa(len(h.applications)) != declared {
		return h, fmt.Errorf("the header lists the threads of %d of its %.20s applications", len(h.applications), declared)
	}
	return h, nil
}

func (h *header) parseTasks(list string) (tasks []task, err error) {
	for pair := range strings.SplitSeq(list, ",") {
		threads, node, _ := strings.Cut(pair, ":")
		t := task{rank: h.tasks, first: h.threads}
		t.node, _ = strconv.Atoi(node) // only for its name
		if t.threads, err = strconv.Atoi(threads); err != nil {
			return nil, fmt.Errorf("%.20q is not a task's threads and node", pair)
		}
		if h.threads += min(t.threads, maxThreads+1); h.threads > maxThreads {
			return nil, fmt.Errorf("the threads are over the limit of %d", maxThreads)
		}
		tasks, h.tasks = append(tasks, t), h.tasks+1
	}
	return tasks, nil
}
