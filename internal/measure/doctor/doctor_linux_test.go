package doctor

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/measure/collector"
)

func TestStorageIsTriedAndARemedyGetsItsOwnLine(t *testing.T) {
	for root, want := range map[string]bool{t.TempDir(): false, "/dev/null/spools": true} {
		t.Setenv(collector.LocalVariable, root)
		findings := Findings{checkStorage()}
		var text strings.Builder
		if err := findings.Print(&text); err != nil {
			t.Fatal(err)
		}
		hasRemedy := strings.Contains(text.String(), "\n"+strings.Repeat(" ", 27)+"set STINT_LOCAL_DIR")
		if findings.Broken() != want || hasRemedy != want || strings.HasPrefix(text.String(), "BROKEN") != want {
			t.Errorf("of %s it says:\n%s", root, &text)
		}
	}
}

func TestAMissingCounterIsNotBroken(t *testing.T) {
	got := checkCounters("counters", "no-such-counter", "count by hand")
	if got.verdict != lacks || !strings.Contains(got.detail, "no-such-counter") || !strings.HasSuffix(got.detail, "; count by hand") {
		t.Errorf("got %+v", got)
	}
}
