package breakdown

import (
	"strings"
	"testing"

	"github.com/stint/stint/trial"
)

func TestMPI4CallsHaveTheirActivity(t *testing.T) {
	for want, calls := range map[Activity]string{
		Communicating: "Send_c Isendrecv Allreduce_init Psend_init Pready_range Buffer_iflush Comm_iflush_buffer Comm_create_from_group",
		Waiting:       "Parrived Request_get_status_all Buffer_flush Comm_flush_buffer Session_flush_buffer",
		InputOutput:   "File_write_at_all_c",
		Starting:      "Session_init Session_finalize",
	} {
		for call := range strings.FieldsSeq(calls) {
			if got := Classify(&trial.Region{Name: "MPI_" + call + "()"}); !got.MPI || got.Activity != want {
				t.Errorf("MPI_%s is %+v, want the activity %d", call, got, want)
			}
		}
	}
}
