package native

import (
	"strconv"
	"strings"

	"github.com/stint/stint/trial"
)

// causeOf recovers the cause of a halt in version 2, which kept only its words.
// Words that stint did not write have no cause.
func causeOf(reason string) trial.Cause {
	const lastSignal = 64
	code, _ := strconv.Atoi(reason[strings.LastIndexByte(reason, ' ')+1:]) // 0 where the words end in none
	if strings.HasPrefix(reason, "killed by SIG") {
		for code < lastSignal && (trial.Cause{Kind: trial.Signaled, Code: code}).String() != reason {
			code++
		}
	}
	for kind := range trial.CollectorKilled + 1 {
		if cause := (trial.Cause{Kind: kind, Code: code}); cause.String() == reason {
			return cause
		}
	}
	return trial.Cause{}
}
