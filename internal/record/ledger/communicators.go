package ledger

import (
	"fmt"
	"strings"
)

const kindCommunicator = 25 // text: name, NUL, members

// A communicator is known by its name and its ranks. Copies that have no name of their own share one record.
type communicator struct {
	name          string
	local, remote group // the remote one only in an intercommunicator
}

// peers returns the ranks that a message's peer is counted among.
func (c communicator) peers() group {
	if c.remote != nil {
		return c.remote
	}
	return c.local
}

// A group lists ranks of the whole run, in its own order. It is empty where they are not known.
type group []stride

// A stride is count ranks, from first on. A process that was started apart from the caller is rank -1.
type stride struct{ first, count, step int }

func (im Image) communicators() map[uint32]communicator {
	all := map[uint32]communicator{}
	for head, fields := range im.texts(kindCommunicator) {
		local, remote, _ := strings.Cut(fields[1], "|")
		all[head.ID] = communicator{fields[0], parseGroup(local), parseGroup(remote)}
	}
	return all
}

func parseGroup(text string) (g group) {
	for field := range strings.SplitSeq(text, ",") {
		var s stride
		if _, err := fmt.Sscanf(field, "%d:%d:%d", &s.first, &s.count, &s.step); err != nil || s.count < 1 {
			return nil
		}
		g = append(g, s)
	}
	return g
}

// String reads the same on each of its ranks.
func (c communicator) String() string {
	if strings.HasPrefix(c.name, "MPI_COMM_") || c.local == nil {
		return c.name
	}
	members := c.local.String()
	if c.remote != nil {
		members = min(members, c.remote.String()) + " with " + max(members, c.remote.String())
	}
	if c.name == "" {
		return members
	}
	return c.name + " (" + members + ")"
}

func (g group) String() string {
	const listed = 3 // strides, and ranks of one
	var parts []string
	size := 0
	for _, s := range g {
		size += s.count
		switch last := s.first + (s.count-1)*s.step; {
		case min(s.first, last) < 0:
			return "other processes"
		case s.count == 1:
			parts = append(parts, fmt.Sprint(s.first))
		case s.step == 1:
			parts = append(parts, fmt.Sprintf("%d-%d", s.first, last))
		case s.count == 2:
			parts = append(parts, fmt.Sprintf("%d,%d", s.first, last))
		case s.count == listed:
			parts = append(parts, fmt.Sprintf("%d,%d,%d", s.first, s.first+s.step, last))
		default:
			parts = append(parts, fmt.Sprintf("%d,%d,…,%d", s.first, s.first+s.step, last))
		}
	}
	if len(parts) > listed {
		return fmt.Sprintf("%d ranks: %s,…", size, strings.Join(parts[:listed], ","))
	}
	if size == 1 {
		return "rank " + parts[0]
	}
	return "ranks " + strings.Join(parts, ",")
}
