// Package syntax parses CubePL. It knows nothing of trials or of values.
package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	// MaxSource bounds the text of a program. Scalasca's longest has 60 kB.
	MaxSource = 4 << 20
	// MaxDepth bounds the height of a tree, and so the recursion of every pass.
	MaxDepth = 5000
)

// An Op is a kind of node.
type Op uint8

// Expressions, then statements. The comments name the fields in use.
const (
	Number    Op = iota // Number
	String              // Text
	Variable            // Text; Args: the index, if any
	Argument            // Number: 0 for arg1, 1 for arg2
	Call                // Text: a function or an operator; Args
	Match               // Text: the pattern; Args: the subject
	Inquiry             // Form: "sizeof" or "defined"; Text: the variable
	Reference           // Text: the metric; Form: "", "fixed" or "call"; Mods; Args: a call path and a system id
	Get                 // Text: the metric; Args: the property
	Block               // Args: a Body, and the result

	Body    // Args
	Assign  // Args: a Variable, and the value
	If      // Args: the condition, a Body, and a Body or an If for otherwise
	While   // Args: the condition, and a Body
	Declare // Form: "global" or "local"; Text: the variable
	Set     // Text: the metric; Args: the property and the value
	Define  // Text: the metric; Form: "postderived", "prederived", "init", "plus" or "minus"; Mods; Args: the program
)

// Negate is the Text of a unary minus.
const Negate = "negate"

// A Node is an expression or a statement.
type Node struct {
	Op     Op
	Offset int // in the source
	Number float64
	Text   string
	Form   string
	Mods   string // each 'i', 'e' or '*'
	Args   []*Node

	height int
}

// Walk visits the node and all below it, in the order of the source.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, arg := range n.Args {
		arg.Walk(visit)
	}
}

// A Source is the text of a program, or of a file of them.
type Source struct {
	Name string // for messages
	Text string
}

// Errorf returns an error that gives the line and column of an offset, and
// shows the line with a caret under it.
func (s Source) Errorf(offset int, format string, args ...any) error {
	const window = 60 // characters shown on each side
	start := strings.LastIndexByte(s.Text[:offset], '\n') + 1
	after, _, _ := strings.Cut(s.Text[offset:], "\n")
	line, column := 1+strings.Count(s.Text[:start], "\n"), 1+utf8.RuneCountInString(s.Text[start:offset])
	before := []rune(strings.ReplaceAll(s.Text[start:offset], "\t", " "))
	before = before[max(len(before)-window, 0):]
	return fmt.Errorf("%s:%d:%d: %s\n    %s%.*s\n    %*s^", s.Name, line, column, fmt.Sprintf(format, args...),
		string(before), window, strings.TrimRight(after, "\r"), len(before), "")
}
