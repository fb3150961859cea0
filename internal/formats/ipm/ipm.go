// Package ipm reads what IPM writes: the XML log, with each rank, and the banner
// that ends a job's output, with sums over ranks.
package ipm

import (
	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads one log or banner.
var Reader = formats.Reader{
	Name:  "ipm",
	Title: "IPM logs and banners",
	Sniff: sniff,
	Read:  read,
}

var bannerStart = lazyregexp.New(`##IPMv([\w.]+)#####`)

func isLog(file *formats.File) bool { return file.XMLRoot() == rootElement }

func sniff(file *formats.File) bool {
	return isLog(file) || formats.HasHeading(file.Head(), bannerStart) || formats.HasHeading(file.Tail(), bannerStart)
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	file, err := formats.Only(files)
	if err != nil {
		return nil, err
	}
	b := newBuilder()
	if isLog(file) {
		return formats.Salvage(b.t, readLog(file, b))
	}
	return formats.Salvage(b.t, readBanner(file, b))
}
