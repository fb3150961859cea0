package tags

import (
	"maps"
	"testing"

	"github.com/stint/stint/trial"
)

func TestATagHidesMetadataOnlyWhileItIsSet(t *testing.T) {
	recorded := map[string]string{"Hostname": "n1", "pid": "7"}
	run := trial.New()
	maps.Copy(run.Metadata, recorded)
	given := map[string]string{"size": "64", "Hostname": "mine"}
	Set(run, given)
	want := map[string]string{"Hostname": "mine", "Hostname (as recorded)": "n1", "pid": "7", "size": "64", "Tags": "Hostname, size"}
	if !maps.Equal(run.Metadata, want) || !maps.Equal(Of(run), given) || !maps.Equal(Others(run), recorded) {
		t.Errorf("the metadata is %q, the tags %q and the others %q", run.Metadata, Of(run), Others(run))
	}
	if Set(run, nil); !maps.Equal(run.Metadata, recorded) || len(Of(run)) > 0 {
		t.Errorf("without tags, the metadata is %q", run.Metadata)
	}
}

func TestCheckKey(t *testing.T) {
	for key, allowed := range map[string]bool{"size": true, "a,b": true, "a, b": false, "Tags": false} {
		if err := CheckKey(key); (err == nil) != allowed {
			t.Errorf("%q: %v", key, err)
		}
	}
}
