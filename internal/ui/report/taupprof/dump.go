package taupprof

import "fmt"

func (p printer) dumpHeader() {
	tag, columns := p.tag, "%time         msec   total msec       #call      #subrs  usec/call"
	if !p.isTime {
		columns = "%time       counts total counts       #call      #subrs count/call"
	}
	if p.hasDeviations {
		tag, columns = tag+" -stddev", columns+"     stddev"
	}
	fmt.Fprintf(p, "default.dep\n%d %s\n%s name\n", len(p.timers.list), tag, columns)
}

func (p printer) dumpTable(who string, t table) {
	p.dumpRecords(who, t, Exclusive, "excl")
	p.dumpRecords(who, t, Inclusive, "incl")
}

func (p printer) dumpRecords(who string, t table, key Key, label string) {
	shown, others := p.choose(t, key)
	for _, r := range shown {
		name := p.timers.list[r.timer]
		fmt.Fprintf(p, "%s %d \"%s\" %s %.16G %4.2f", who, name.rank, name.text, label, key.of(&r), percent(key.of(&r), t.whole))
		if p.hasGroups {
			fmt.Fprintf(p, " GROUP=\"%s\"", name.groups)
		}
		fmt.Fprintln(p)
		p.fullRow(r, t.whole, name.text)
	}
	if others.calls > 0 || len(shown) == 0 {
		fmt.Fprintf(p, "%s  -1 -others- %s %.16G %4.2f\n", who, label, key.of(&others), percent(key.of(&others), t.whole))
		p.row(others, t.whole, "-other-")
	}
}

// dumpEvents announces the events of all threads, as the original does, and lists this one's.
func (p printer) dumpEvents(who string, events []event) {
	fmt.Fprintf(p, "%d userevents\n%s", len(p.events.list), eventColumns)
	for _, e := range events {
		name := p.events.list[e.name]
		fmt.Fprintf(p, "userevent %s %d \"%s\" %#.16G %#.16G %#.16G %#.16G %#.16G\n", who, name.rank, name.text, e.Count, e.Max, e.Min, e.Mean, e.StdDev())
		p.event(e)
	}
}
