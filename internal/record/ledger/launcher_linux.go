package ledger

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// peerProcess returns the id of the process at the other end of a socket, or "".
func peerProcess(fd int) string {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return ""
	}
	return strconv.Itoa(int(peer.Pid))
}
