package report

import (
	"math"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

func quantity(value float64, unit trial.Unit) cell {
	if math.IsNaN(value) {
		return cell{text: dash, style: faint}
	}
	var c cell
	if c.text, c.unit = humanize.Scaled(value, unit); c.text == "0" || c.text == "~0" {
		c.style = faint
	}
	return c
}

func percent(share float64) cell {
	if math.IsNaN(share) {
		return cell{text: dash, style: faint}
	}
	c := cell{text: humanize.Percent(share)}
	if c.text[0] == '<' {
		c.style = faint
	}
	return c
}

// String gives a cell as a sentence would.
func (c cell) String() string { return c.text + c.unit }
