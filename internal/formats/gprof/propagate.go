package gprof

import (
	"maps"
	"slices"

	"github.com/stint/stint/internal/formats/callgraph"
	"github.com/stint/stint/internal/formats/symtab"
)

// gmon.out has no inclusive times. gprof estimates them: it takes each cycle of
// calls for one function, and shares a function's time among its callers in
// proportion to their calls.

type vertex struct {
	function
	callees   []edge
	component *component
}

type edge struct {
	to    *vertex
	calls float64
}

// A component is a cycle, or a function that is in none.
type component struct {
	self, children float64
	entered        float64 // calls from outside
}

func (m *measurements) graph() *graph {
	vertices := map[int]*vertex{}
	at := func(i int) *vertex {
		if vertices[i] == nil {
			name := symtab.Demangle(m.table.Functions[i].Name)
			vertices[i] = &vertex{function: function{name, cost{self: m.self[i], timed: true}}}
		}
		return vertices[i]
	}
	for i, self := range m.self {
		if self > 0 {
			at(i)
		}
	}
	for _, pair := range slices.SortedFunc(maps.Keys(m.calls), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		callee := at(pair[1])
		callee.calls, callee.counted = callee.calls+m.calls[pair], true
		if pair[0] >= 0 {
			caller := at(pair[0])
			caller.callees = append(caller.callees, edge{callee, m.calls[pair]})
		}
	}
	var all []*vertex
	for _, i := range slices.Sorted(maps.Keys(vertices)) {
		all = append(all, vertices[i])
	}
	components := callgraph.Components(all, (*vertex).called)
	for _, members := range components {
		c := &component{}
		for _, member := range members {
			member.component = c
		}
	}
	g := propagate(slices.Concat(components...))
	g.metric = m.metric
	return g
}

func (v *vertex) called() (callees []*vertex) {
	for _, e := range v.callees {
		callees = append(callees, e.to)
	}
	return callees
}

func propagate(calleesFirst []*vertex) *graph {
	for _, v := range calleesFirst {
		v.component.self += v.self
		v.component.entered += v.calls
		for _, e := range v.callees {
			if e.to.component == v.component {
				v.component.entered -= e.calls
			}
		}
	}
	g := &graph{}
	for _, v := range calleesFirst {
		for _, e := range v.callees {
			a := arc{v.name, e.to.name, v == e.to, cost{calls: e.calls, counted: true}}
			if c := e.to.component; c != v.component {
				share := e.calls / c.entered
				a.self, a.children, a.timed = share*c.self, share*c.children, true
				v.children += a.self + a.children
			}
			g.arcs = append(g.arcs, a)
		}
		v.component.children += v.children
		g.entries = append(g.entries, v.function)
	}
	return g
}
