package cxxproxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
)

// A node is what matters here of a declaration or a type in clang's JSON.
type node struct {
	ID, Kind, Name, MangledName string
	Loc                         location
	Range                       struct{ Begin, End location }
	Type                        spelledType
	Decl                        struct{ ID string } // of a RecordType
	Inner                       []*node

	TagUsed            string
	CompleteDefinition bool
	DefinitionData     struct{ IsAbstract bool }
	Bases              []struct {
		Access string
		Type   spelledType
	}

	Access, StorageClass                                   string
	Virtual, Pure, Variadic, IsImplicit, ExplicitlyDeleted bool
}

type spelledType struct{ QualType, DesugaredQualType string }

// resolved looks through typedefs, and so has every namespace.
func (t spelledType) resolved() string {
	return cmp.Or(t.DesugaredQualType, t.QualType)
}

type location struct {
	File                      string
	Line                      int
	SpellingLoc, ExpansionLoc *location // of what a macro wrote
}

func (l location) String() string { return fmt.Sprintf("%s:%d", filepath.Clean(l.File), l.Line) }

// readAST reads a filtered dump, which is one JSON value for each declaration that matched.
func readAST(dump io.Reader) ([]*node, error) {
	var roots []*node
	for decoder := json.NewDecoder(dump); ; {
		root := &node{}
		if err := decoder.Decode(root); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, fmt.Errorf("cannot read clang's JSON: %w", err)
		}
		root.fillLocations(&location{})
		roots = append(roots, root)
	}
}

// fillLocations restores each file and line that clang leaves out for being the same as the last.
func (n *node) fillLocations(last *location) {
	for _, l := range []*location{&n.Loc, &n.Range.Begin, &n.Range.End} {
		for _, part := range []*location{l.SpellingLoc, l.ExpansionLoc, l} {
			if part != nil {
				last.File, last.Line = cmp.Or(part.File, last.File), cmp.Or(part.Line, last.Line)
			}
		}
		*l = *last
	}
	for _, child := range n.Inner {
		child.fillLocations(last)
	}
}

// search returns the first node, depth first, that is wanted.
func search(nodes []*node, wanted func(*node) bool) *node {
	for _, n := range nodes {
		if wanted(n) {
			return n
		}
		if found := search(n.Inner, wanted); found != nil {
			return found
		}
	}
	return nil
}

func (n *node) has(kind string) bool {
	return slices.ContainsFunc(n.Inner, func(child *node) bool { return child.Kind == kind })
}
