package report

import (
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

func regionLabel(region *trial.Region) label {
	l := label{name: region.Name, mark: markOf(region)}
	switch {
	case region.Repeats:
		l.remark = "(also counted in another row)"
	case region.Phase && !region.Program:
		l.remark = "(phase)"
	case classify.Region(region).IsMPI():
		l.style = cyan
	}
	return l
}
