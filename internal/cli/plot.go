package cli

import (
	"bufio"
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/atomicfile"
	"github.com/stint/stint/internal/ui/chart"
)

// A plotFlag is --plot, whose file's extension chooses the kind of image.
type plotFlag struct{ path string }

func (f plotFlag) extension() string { return strings.ToLower(filepath.Ext(f.path)) }

func (f plotFlag) check() error {
	if f.path != "" && !slices.Contains(chart.Extensions, f.extension()) {
		return usageErrorf("--plot takes a file that ends in .svg or .png, not %q", f.path)
	}
	return nil
}

// draw does nothing if the flag was not given.
func (f plotFlag) draw(image func(w io.Writer, extension string) error) error {
	if f.path == "" {
		return nil
	}
	return atomicfile.Write(f.path, func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		return cmp.Or(image(buffered, f.extension()), buffered.Flush())
	})
}
