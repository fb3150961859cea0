package source

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/profile/sampled"
)

// A Listing is what to show of one file.
type Listing struct {
	Name     string  // as the trial has it
	Seconds  float64 // at all its lines, shown or not
	File     *File   // nil if it could not be read
	Err      error   // why not
	Short    bool    // it has fewer lines than the trial names
	Excerpts []Excerpt
}

// An Excerpt is some lines that follow each other, around one or more hot ones.
type Excerpt []Line

// A Line is one line of a listing.
type Line struct {
	Number  int
	Text    string
	Seconds float64
	Parts   []sampled.HotLine // of its time, by function and call; the hottest first
}

// Hottest returns the excerpt's hottest line.
func (e Excerpt) Hottest() Line {
	return slices.MaxFunc(e, func(a, b Line) int { return cmp.Compare(a.Seconds, b.Seconds) })
}

// List shows each of the chosen lines among so many others on either side. Files come in the order of
// their time, and excerpts in that of their hottest lines. The lines with time are all, of which chosen is a part.
func (f *Finder) List(all, chosen []sampled.HotLine, context int) []*Listing {
	var listings []*Listing
	numbers, parts := map[string][]int{}, map[string]map[int][]sampled.HotLine{}
	for _, hot := range chosen {
		if numbers[hot.File] == nil {
			listings, parts[hot.File] = append(listings, &Listing{Name: hot.File}), map[int][]sampled.HotLine{}
		}
		numbers[hot.File] = append(numbers[hot.File], hot.Line)
	}
	seconds := map[string]float64{}
	for _, hot := range all {
		if byNumber := parts[hot.File]; byNumber != nil {
			byNumber[hot.Line], seconds[hot.File] = append(byNumber[hot.Line], hot), seconds[hot.File]+hot.Seconds
		}
	}
	for _, l := range listings {
		l.Seconds = seconds[l.Name]
		l.File, l.Err = f.Open(l.Name)
		l.Short = l.File != nil && slices.Max(numbers[l.Name]) > len(l.File.Lines)
		l.Excerpts = excerpts(l.File, around(l.File, numbers[l.Name], context), parts[l.Name])
	}
	slices.SortStableFunc(listings, func(a, b *Listing) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return listings
}

// around returns the numbers and those of their neighbours that the file has, in order.
func around(file *File, numbers []int, context int) []int {
	shown := slices.Clone(numbers)
	for _, number := range numbers {
		for distance := -context; distance <= context; distance++ {
			if _, has := file.Line(number + distance); has {
				shown = append(shown, number+distance)
			}
		}
	}
	slices.Sort(shown)
	return slices.Compact(shown)
}

func excerpts(file *File, numbers []int, parts map[int][]sampled.HotLine) (all []Excerpt) {
	for i, number := range numbers {
		if i == 0 || number != numbers[i-1]+1 {
			all = append(all, nil)
		}
		line := Line{Number: number, Parts: parts[number]}
		line.Text, _ = file.Line(number)
		for _, part := range line.Parts {
			line.Seconds += part.Seconds
		}
		all[len(all)-1] = append(all[len(all)-1], line)
	}
	slices.SortStableFunc(all, func(a, b Excerpt) int { return cmp.Compare(b.Hottest().Seconds, a.Hottest().Seconds) })
	return all
}
