package tau

import (
	"slices"
	"testing"
)

func TestAnotherFilesAttributesChangeNothing(t *testing.T) {
	const (
		os   = "<metadata><attribute><name>OS</name><value>Linux</value></attribute>"
		east = "<attribute><name>host</name><value>east</value></attribute>"
		west = "<attribute><name>host</name><value>w&amp;st</value></attribute>"
		open = "<attribute><name>pid</name><value>7</value>"
	)
	files := []string{os + east + "</metadata>", os + west + east, os, east + os, os + open, os + open + "</attribute>" + east, ""}
	for _, other := range files {
		for _, xml := range files {
			got, want := appendAttributes(nil, []byte(xml), appendAttributes(nil, []byte(other), nil)), appendAttributes(nil, []byte(xml), nil)
			if !slices.Equal(got, want) {
				t.Errorf("after %q, %q gives %q, want %q", other, xml, got, want)
			}
		}
	}
	if got := appendAttributes(nil, []byte(os+west), nil); !slices.Equal(got, []attribute{{"OS", "Linux", os}, {"host", "w&st", west}}) {
		t.Errorf("got %q", got)
	}
}
