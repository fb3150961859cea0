//go:build unix

package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAShellReadsTheWordsBack(t *testing.T) {
	words := []string{"plain/a=b", "", "two words", "it's", `$HOME "*" \ ~ ;`, "line\nbreak", "größe", "#"}
	got, err := exec.Command("sh", "-c", "printf '%s|' "+Join(words)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(got) != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
