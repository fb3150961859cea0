// Package chart draws a series of runs as an SVG or PNG file.
package chart

import (
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

// Extensions are those of the files that can be written.
var Extensions = []string{".svg", ".png"}

// The palette is Okabe and Ito's, which colour-blind readers can tell apart. Each colour has a shape too.
var (
	colors = []color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255}}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}}
	grey   = color.Gray{Y: 130}
	dashes = []vg.Length{4, 3}
)

// A panel is a plot with its legend below it, where it hides no data.
type panel struct {
	*plot.Plot
	legend        plot.Legend
	width, radius vg.Length // the radius is that of a mark
	err           error
}

const panelWidth, plotHeight, legendHeight, margin vg.Length = 400, 290, 92, 14

func newPanel(title, x, y string) *panel {
	p := &panel{Plot: plot.New(), legend: plot.NewLegend(), width: panelWidth, radius: 3}
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = terminal.Line(title), terminal.Line(x), terminal.Line(y)
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	for _, style := range []*draw.TextStyle{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.legend.TextStyle} {
		style.Font = sans
	}
	p.Title.TextStyle.Font.Size, p.Title.Padding = 12, 8
	p.X.Label.Padding, p.Y.Label.Padding = 4, 4
	p.legend.Left, p.legend.Top, p.legend.Padding = true, true, 3
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 230}, color.Gray{Y: 230}
	p.Add(grid)
	return p
}

func (p *panel) line(points plotter.XYs, c color.Color, dashes []vg.Length) *plotter.Line {
	line, err := plotter.NewLine(points)
	if err != nil {
		p.err = err
		return &plotter.Line{}
	}
	line.Color, line.Width, line.Dashes = c, 1.3, dashes
	p.Add(line)
	return line
}

// marks draws the points of the nth series, and names it.
func (p *panel) marks(n int, name string, points plotter.XYs) {
	scatter, err := plotter.NewScatter(points)
	if err != nil {
		p.err = err
		return
	}
	scatter.Color, scatter.Shape, scatter.Radius = colors[n], shapes[n], p.radius
	p.Add(scatter)
	p.legend.Add(terminal.Line(name), scatter)
}

// logAxis marks some values, but none that would crowd the one after it.
func logAxis(axis *plot.Axis, values []float64, label func(float64) string) {
	const maxLabels = 10
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	axis.Scale, axis.Min, axis.Max = plot.LogScale{}, values[0], values[len(values)-1]
	if axis.Min == axis.Max {
		axis.Min, axis.Max = axis.Min/2, axis.Max*2
	}
	var ticks plot.ConstantTicks
	room, last := math.Log(axis.Max/axis.Min)/(maxLabels+2), math.Inf(1)
	for _, value := range slices.Backward(values) {
		if math.Log(last/value) >= room {
			ticks, last = append(ticks, plot.Tick{Value: value, Label: label(value)}), value
		}
	}
	axis.Tick.Marker = ticks
}

func plainNumber(value float64) string { return strconv.FormatFloat(value, 'g', 7, 64) }

// roundQuantity writes 2 s where a table would write 2.00 s.
func roundQuantity(value float64, unit trial.Unit) string {
	number, suffix := humanize.Scaled(value, unit)
	if whole, isRound := strings.CutSuffix(strings.TrimRight(number, "0"), "."); isRound {
		number = whole
	}
	return number + suffix
}

// write puts the panels side by side.
func write(w io.Writer, extension string, panels []*panel) error {
	each := panels[0].width
	width, height := each*vg.Length(len(panels)), plotHeight+legendHeight+2*margin
	var canvas vg.CanvasWriterTo = vgsvg.New(width, height)
	if extension == ".png" {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))}
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	for i, p := range panels {
		if p.err != nil {
			return p.err
		}
		left := each * vg.Length(i)
		area := draw.Crop(page, left+margin, left+each-width-margin, margin, -margin)
		p.Draw(draw.Crop(area, 0, 0, legendHeight, 0))
		p.legend.Draw(draw.Crop(area, 3*margin, 0, 0, -plotHeight-margin/2))
	}
	_, err := canvas.WriteTo(w)
	return err
}
