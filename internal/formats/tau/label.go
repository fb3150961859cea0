package tau

import (
	"sync"
	"sync/atomic"
)

// A Label is a row's name and groups as the files spell them. All the files
// that one [Parser] reads share their labels.
type Label struct {
	Name, Groups string
	Index        int // the parser's labels are numbered from 0, in no promised order

	// before and after are the text around the numbers of the label's line.
	before, after string
	// next is the label that last followed this one. The files of a run list
	// their rows in much the same order, so it saves nearly every look-up.
	next atomic.Pointer[Label]
}

type labelSet struct {
	mu     sync.Mutex
	byText map[labelText]*Label
}

type labelText struct{ before, after string }

// intern returns the label of a line that has this text around its numbers.
func (set *labelSet) intern(before, after []byte) *Label {
	set.mu.Lock()
	defer set.mu.Unlock()
	if label := set.byText[labelText{string(before), string(after)}]; label != nil {
		return label
	}
	if set.byText == nil {
		set.byText = map[labelText]*Label{}
	}
	label := &Label{Index: len(set.byText), before: string(before), after: string(after)}
	label.Name, label.Groups = betweenQuotes(label.before), betweenQuotes(label.after)
	set.byText[labelText{label.before, label.after}] = label
	return label
}

// A LabelMap remembers what a reader made of each label.
type LabelMap[T any] struct {
	Make func(*Label) T

	known []bool
	made  []T
}

// Get returns what Make returned for the label when first asked.
func (m *LabelMap[T]) Get(label *Label) T {
	if label.Index >= len(m.known) || !m.known[label.Index] {
		m.add(label)
	}
	return m.made[label.Index]
}

func (m *LabelMap[T]) add(label *Label) {
	if missing := label.Index + 1 - len(m.known); missing > 0 {
		m.known, m.made = append(m.known, make([]bool, missing)...), append(m.made, make([]T, missing)...)
	}
	m.known[label.Index], m.made[label.Index] = true, m.Make(label)
}
