package diagnosis

// advice says what to try for each kind of finding, unless the finding knows better.
var advice = map[string]string{
	"imbalance":       "Try dividing the work by its cost rather than by its size, or dividing it anew as the run goes on.",
	"slow-rank":       "See what that rank does that the others do not, and give it less of the common work.",
	"slow-node":       "Try the job without that node. If the same ranks are still slow, they have more work.",
	"serial":          "Try sharing that work, or letting the others go on with theirs meanwhile.",
	"serialization":   "Try passing results on in smaller pieces, as in a pipeline, or sending them before the work that does not need to come first.",
	"small-messages":  "At that size each costs a latency, so send fewer and larger ones.",
	"short-timers":    "Remove the timer, or move it out of the loop.",
	"communication":   "Try exchanging less data or less often, or overlapping it with work through non-blocking calls.",
	"synchronization": "Try larger parallel regions, fewer barriers, or a dynamic schedule.",
	"io":              "Try reading and writing less often and in larger pieces, or on a faster file system.",
}
