// Package collector keeps a node's spool while a run goes on, and packs it into the run folder.
//
// All `stint run` processes of one run on one node are members of its spool, and one at a time
// is the collector. docs/run.md describes what happens when any of them is killed.
package collector
