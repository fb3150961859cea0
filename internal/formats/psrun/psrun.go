// Package psrun reads PerfSuite's XML: counts for a whole thread, and samples by
// source line or, before psprocess has mapped them, by module.
package psrun

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads any number of reports, each of one thread.
var Reader = formats.Reader{
	Name:  "psrun",
	Title: "PerfSuite XML, of psrun and psprocess",
	Sniff: func(file *formats.File) bool {
		root := file.XMLRoot()
		return slices.Contains(singleRoots, root) || slices.Contains(multipleRoots, root)
	},
	Runs: formats.OneRun,
	Read: read,
}

var (
	singleRoots   = []string{"hwpcreport", "hwpcprofilereport"}
	multipleRoots = []string{"multihwpcreport", "multihwpcprofilereport"}
)

// A report is one thread's. It has counts, line profiles or a raw profile.
type report struct {
	Execution struct {
		Date       string `xml:"date"`
		Hostname   string `xml:"hostname"`
		PID        string `xml:"pid"`
		Thread     uint32 `xml:"thread"`
		Username   string `xml:"username"`
		Command    string `xml:"command"`
		Annotation string `xml:"annotation"`
		WallClock  *struct {
			Units string `xml:"units,attr"`
			Value number `xml:",chardata"`
		} `xml:"wallclock"`
		UserTime   string `xml:"cputime>usertime"`
		SystemTime string `xml:"cputime>systemtime"`
		CPU        cpu    `xml:"machineinfo>cpuinfo"`
	} `xml:"executioninfo"`
	CPU cpu `xml:"machineinfo>cpuinfo"` // in one place or the other

	Counts []struct {
		Domain      string `xml:"domain,attr"`
		Multiplexed string `xml:"multiplexed,attr"`
		Events      []struct {
			Name  string `xml:"name,attr"`
			Count number `xml:",chardata"`
		} `xml:"hwpcevent"`
	} `xml:"hwpceventdata"`
	Profiles []lineProfile `xml:"hwpcprofile"`
	Raw      []rawProfile  `xml:"hwpcprofiledata"`
}

type cpu struct {
	Brand string `xml:"brand"`
	MHz   number `xml:"clockspeed"`
}

type event struct {
	Name string `xml:"name,attr"`
}

type lineProfile struct {
	Event   event  `xml:"hwpcevent"`
	Period  string `xml:"period"`
	Modules []struct {
		Name  string `xml:"name,attr"`
		Files []struct {
			Name      string `xml:"name,attr"`
			Functions []struct {
				Name  string `xml:"name,attr"`
				Lines []struct {
					Number  int    `xml:"lineno,attr"`
					Samples number `xml:",chardata"`
				} `xml:"line"`
			} `xml:"function"`
		} `xml:"file"`
	} `xml:"module"`
}

type rawProfile struct {
	Event   event  `xml:"profileinfo>profileevent"`
	Period  string `xml:"profileinfo>threshold"`
	Modules []struct {
		File    string   `xml:"file,attr"`
		Samples []number `xml:"sample"`
		Wrapped []number `xml:"samples>sample"`
	} `xml:"module"`
}

// reports are what one file holds.
type reports struct {
	file   *formats.File
	list   []*report
	damage error
}

func parse(file *formats.File) (*reports, error) {
	found := &reports{file: file}
	found.damage = file.ReadXML(func(x *formats.XML) error {
		decode := func(start xml.StartElement) error {
			if !slices.Contains(singleRoots, start.Name.Local) {
				return nil
			}
			r := &report{}
			if err := x.Decode(r, start); err != nil {
				return err
			}
			if len(r.Counts)+len(r.Profiles)+len(r.Raw) == 0 {
				return x.Errorf("the report has neither counts nor samples")
			}
			found.list = append(found.list, r)
			return nil
		}
		root, err := x.Next()
		switch {
		case root.Name.Local == "resourcereport":
			return x.Errorf("this report is of memory and load, and holds no profile")
		case slices.Contains(multipleRoots, root.Name.Local):
			return x.Children(decode)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		return decode(root)
	})
	if len(found.list) == 0 {
		return nil, cmp.Or(found.damage, file.Errorf("there is no <hwpcreport> or <hwpcprofilereport> element"))
	}
	return found, nil
}

// A number is a float64 that is neither empty nor infinite.
type number float64

func (n *number) UnmarshalText(text []byte) error {
	value, err := formats.ParseFloat(string(bytes.TrimSpace(text)))
	*n = number(value)
	return err
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	b := newBuilder()
	if err := formats.ReadEach(b.t, files, parse, b.addReports); err != nil {
		return nil, err
	}
	return b.t, nil
}
