package cca_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stint/stint/cca"
	"github.com/stint/stint/internal/component/proxygen/proxytest"
)

// A component is made of its SetServices.
type component func(*cca.Services)

func (c component) SetServices(services *cca.Services) { c(services) }

type entry func() error

func (e entry) Go() error { return e() }

type shouting struct{ next io.Writer }

func (s shouting) Write(p []byte) (int, error) { return fmt.Fprintf(s.next, "%s!", p) }

var errRefused = errors.New("refused")

func run(script string) (string, error) {
	var framework cca.Framework
	var written strings.Builder
	for class, setServices := range map[string]component{
		"Sink": func(s *cca.Services) { cca.Provide(s, "Text", &written) },
		"Greeter": func(s *cca.Services) {
			out := cca.Use[io.Writer](s, "Out")
			cca.Provide[cca.GoPort](s, "Refuse", entry(func() error { return errRefused }))
			cca.Provide[cca.GoPort](s, "Go", entry(func() error {
				w, err := out.Get()
				if err == nil {
					_, err = io.WriteString(w, "hello")
				}
				return err
			}))
		},
		"Careless": func(s *cca.Services) {
			cca.Provide[io.Writer](s, "Text", nil)
			cca.Provide(s, "Text", io.Discard)
		},
	} {
		framework.Register(class, func() cca.Component { return setServices })
	}
	framework.Register("Proxy", func() cca.Component {
		return cca.NewProxy("Text", func(next io.Writer, _ cca.Measurement) io.Writer { return shouting{next} })
	})
	const instances = "create Sink sink\ncreate Greeter greeter\ncreate Proxy a\ncreate Proxy b\ncreate TauMeasurement tau\n"
	err := framework.Run("rc", strings.NewReader(instances+strings.ReplaceAll(script, "; ", "\n")))
	return written.String(), err
}

func TestChainOfProxies(t *testing.T) {
	got, err := run("path append $NOWHERE; repository get-global Proxy; connect greeter Out a TextProvide; connect a TextUse b TextProvide; " +
		"connect b TextUse sink Text; connect a MeasurementPort tau MeasurementPort; connect b MeasurementPort tau MeasurementPort; go greeter Go; go greeter Go")
	if got != "hello!!hello!!" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadScripts(t *testing.T) {
	for script, want := range map[string]string{
		"repository get-global Greter":            `rc:6: no class "Greter" is registered; did you mean "Greeter"?`,
		"create Sink sink":                        `rc:6: line 1 has already created "sink"`,
		"create Careless c":                       "rc:6: cannot create a Careless: it provides nil as Text\nit declares the port Text twice",
		"go greter Go":                            `rc:6: no instance "greter" has been created; did you mean "greeter"?`,
		"connect greeter Output sink Text":        `rc:6: greeter uses no port "Output"; …Out`,
		"connect sink Text greeter Out":           `rc:6: sink provides the port "Text", but here stands an instance that uses it`,
		"connect greeter Out tau MeasurementPort": "rc:6: the ports differ in type: greeter's Out is io.Writer, but tau's MeasurementPort is cca.Measurement",
		"go sink Text":                            "rc:6: sink's Text is *strings.Builder, not a GoPort",
		"go greeter Go":                           "rc:6: go greeter Go: greeter's Out is not connected; add `connect greeter Out PROVIDER PORT`",

		"connect greeter Out sink Text; connect greeter Out a TextProvide":              "rc:7: line 6 has already connected greeter's Out",
		"connect a TextUse b TextProvide; connect b TextUse a TextProvide":              "rc:7: this closes a ring of proxies",
		"connect greeter Out a TextProvide; connect a TextUse sink Text; go greeter Go": "rc:8: go greeter Go: a's MeasurementPort is not connected",
		"connect greeter Out sink Text; go greeter Go; stop":                            `rc:8: no command "stop"`,
	} {
		written, err := run(script)
		proxytest.CheckError(t, err, want)
		if written != "" {
			t.Errorf("%s: the application ran", script)
		}
	}
	if _, err := run("go greeter Refuse"); !errors.Is(err, errRefused) {
		t.Errorf("got %v", err)
	}
}
