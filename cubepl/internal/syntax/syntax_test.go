package syntax

import (
	"fmt"
	"strings"
	"testing"
)

// prefix writes a tree of calls with each operator before its operands.
func prefix(n *Node) string {
	switch n.Op {
	case Number:
		return fmt.Sprint(n.Number)
	case Call:
		words := []string{n.Text}
		for _, arg := range n.Args {
			words = append(words, prefix(arg))
		}
		return "(" + strings.Join(words, " ") + ")"
	}
	return n.Text
}

func TestPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"1 + 2 * 3":                  "(+ 1 (* 2 3))",
		"1 - 2 - 3":                  "(- (- 1 2) 3)",
		"(1 + 2) / ${n}":             "(/ (+ 1 2) n)",
		"2 * 3 ^ 4":                  "(* 2 (^ 3 4))",
		"max(metric::time(i), 1e-3)": "(max time 0.001)",
	} {
		if tree, err := Parse(Source{Text: text}); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := prefix(tree); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestAnErrorPointsAtItsPlace(t *testing.T) {
	_, err := Parse(Source{Name: "mine.cubepl", Text: "1 +\n2 * * 3"})
	if err == nil || !strings.HasPrefix(err.Error(), "mine.cubepl:2:5: ") {
		t.Fatalf("got %v", err)
	}
	if lines := strings.Split(err.Error(), "\n"); len(lines) != 3 || strings.Index(lines[2], "^") != strings.LastIndex(lines[1], "*") {
		t.Errorf("the caret is misplaced:\n%v", err)
	}
}

func TestDeepTreesAreRefused(t *testing.T) {
	for _, text := range []string{strings.Repeat("(", 2*MaxDepth) + "1" + strings.Repeat(")", 2*MaxDepth), strings.Repeat("1+", 2*MaxDepth) + "1"} {
		if _, err := Parse(Source{Text: text}); err == nil || !strings.Contains(err.Error(), fmt.Sprint(MaxDepth)) {
			t.Errorf("%.10s...: got %.200v", text, err)
		}
	}
}

func TestParseFile(t *testing.T) {
	entries, err := ParseFile(Source{Text: "rate = metric::visits() / metric::time();\nexclusive twice = 2 * metric::time(e);"})
	if err != nil || len(entries) != 2 {
		t.Fatalf("got %v, %v", entries, err)
	}
	if second := entries[1]; entries[0].Name != "rate" || second.Name != "twice" || second.Kind != "exclusive" || second.Properties["formula"] != "2 * metric::time(e)" {
		t.Errorf("got %+v", entries)
	}
}
