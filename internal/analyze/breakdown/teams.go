package breakdown

import (
	"slices"
	"strconv"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A Team is a thread that opens OpenMP's regions, with those that work in them. Only stint's own runs have teams.
type Team struct {
	Threads []*Thread // the opener first
	// Size is the most that work at once. There may be more Threads, since a runtime ends and starts some as regions change in size.
	Size float64
}

// isIdleness marks the row that only a worker has.
func (b *Breakdown) isIdleness(region trial.ID) bool {
	return b.Classes[region].Role == classify.RoleIdle && classify.WaitsInOpenMP(b.Classes[region])
}

// findTeams follows each worker's parents, as a region within a region is opened by a worker.
func (b *Breakdown) findTeams() {
	const deepest = 16
	for _, a := range b.Threads {
		opener := a
		for depth := 0; opener != nil && opener.idles && depth < deepest; depth++ {
			opener = b.find(classify.Parent(opener.Thread))
		}
		if opener == nil || opener.idles || opener == a {
			continue
		}
		if opener.Team == nil {
			opener.Team = &Team{Threads: []*Thread{opener}}
			b.Teams = append(b.Teams, opener.Team)
		}
		a.Team, opener.Team.Threads = opener.Team, append(opener.Team.Threads, a)
	}
	for _, team := range b.Teams {
		team.Size = float64(len(team.Threads))
		if size, err := strconv.Atoi(wellknown.Metadata(b.Trial, team.Threads[0].Thread, wellknown.TeamSizeKey)); err == nil && size > 1 {
			team.Size = min(team.Size, float64(size))
		}
	}
}

func (b *Breakdown) find(id *trial.ThreadID) *Thread {
	if id == nil {
		return nil
	}
	at, found := slices.BinarySearchFunc(b.Threads, *id, func(a *Thread, id trial.ThreadID) int { return a.Thread.ID.Compare(id) })
	if !found {
		return nil
	}
	return b.Threads[at]
}

// absence is the time in which the team's workers did not exist yet, or any more. That is as good as idle.
func (t *Team) absence() float64 {
	absent := (t.Size - 1) * t.Threads[0].Window
	for _, a := range t.Threads[1:] {
		absent -= a.Whole
	}
	return max(absent, 0)
}

// ThreadEfficiency returns the share of the time outside MPI in which OpenMP's threads work, without their wait for a core.
func (b *Breakdown) ThreadEfficiency() (share float64, known bool) {
	times := b.Times()
	useful, offered := times.MeanUseful, times.MeanOutside
	if len(b.Teams) > 0 {
		useful, offered = 0, 0
		for rank, threads := range b.ByRank {
			if first := b.Ranks[rank]; !slices.ContainsFunc(threads, func(a *Thread) bool { return a.Team != nil }) {
				work, length := onCore([]*Thread{first})
				useful, offered = useful+work, offered+length
			}
		}
		for _, team := range b.Teams {
			work, length := onCore(team.Threads)
			useful, offered = useful+work, offered+team.Size*length
		}
	}
	if !b.UsesOpenMP() || offered <= 0 {
		return 0, false
	}
	return min(useful/offered, 1), true
}

// OverTeams returns for each call path the mean of a column over the threads of the teams, where a rank without a team counts as one.
// So time that all of them waited becomes wall time. The column may be nil.
func (b *Breakdown) OverTeams(column *trial.Column) []float64 {
	means, count := make([]float64, b.Trial.Len(trial.Tree)), float64(max(len(b.Teams), len(b.Ranks)))
	if column == nil {
		return means
	}
	for _, team := range b.Teams {
		for _, a := range team.Threads {
			row := column.Row(a.Thread)
			for i, id := range row.IDs {
				if counts(row.Values[i]) {
					means[id] += row.Values[i] / team.Size / count
				}
			}
		}
	}
	return means
}

// AtOnce returns how many of some threads, which include the teams, there are at a time.
func (b *Breakdown) AtOnce(working []*Thread) float64 {
	count := float64(len(working))
	for _, team := range b.Teams {
		count -= float64(len(team.Threads)) - team.Size
	}
	return count
}
