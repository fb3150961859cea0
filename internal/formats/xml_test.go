package formats_test

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
)

// listChildren reads a <run>, and each child in the way that its name asks for.
func listChildren(document string) (list string, err error) {
	err = formats.NewMemoryFile("a.xml", []byte(document)).ReadXML(func(x *formats.XML) error {
		if _, err := x.Root("run"); err != nil {
			return err
		}
		return x.Children(func(child xml.StartElement) (err error) {
			text := formats.Attr(child, "name")
			switch child.Name.Local {
			case "text":
				text, err = x.Text()
			case "decode":
				err = x.Decode(&text, child)
			}
			list += text + ";"
			return err
		})
	})
	return list, err
}

func TestXML(t *testing.T) {
	for _, c := range []struct{ document, want, wantErr string }{
		{document: `<run><skip name="a"><text>no</text></skip><text> b <i>no</i></text><decode>c</decode><skip/></run>`, want: "a;b;c;;"},
		{document: "job 7: a < b & c\n<<<\n  <?xml version='1.0'?>\n<run><text>a</text></run>\ndone & gone", want: "a;"},
		{document: "<?xml version='1.0' encoding='ISO-8859-1'?><run><text>\xe9</text></run>", want: "é;"},
		{document: "output\n<run>\n<a></b>", wantErr: "a.xml:3: bad XML: element <a> closed by </b>"},
		{document: "<run>\n<decode>a", wantErr: "a.xml:2: the file is cut short"},
		{document: "<other/>", wantErr: "the root element is <other>, not <run>"},
		{document: "", wantErr: "there is no <run> element"},
		{document: `<!DOCTYPE run [<!ENTITY e SYSTEM "other.xml">]><run><text>&e;</text></run>`, wantErr: "invalid character entity &e;"},
		{document: "<run><decode>" + strings.Repeat("<a>", formats.MaxXMLDepth), wantErr: "nested over the limit"},
	} {
		got, err := listChildren(c.document)
		if c.wantErr == "" && (err != nil || got != c.want) {
			t.Errorf("%.60q: got %q, %v; want %q", c.document, got, err, c.want)
		}
		if c.wantErr != "" && (err == nil || !strings.Contains(err.Error(), c.wantErr)) {
			t.Errorf("%.60q: got error %v; want %q", c.document, err, c.wantErr)
		}
	}
}

func TestXMLCutAnywhere(t *testing.T) {
	const document = `<run><a name="x"/><text>b<![CDATA[c]]></text><!-- d --><decode>e</decode></run>`
	for size := len("<run>"); size < len(document); size++ {
		if _, err := listChildren(document[:size]); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%q: got %v", document[:size], err)
		}
	}
}

func TestXMLRoot(t *testing.T) {
	for head, want := range map[string]string{
		"\ufeff<?xml version='1.0'?>\n<!DOCTYPE a [<!ELEMENT b ANY>]>\n<!-- <c> -->\n<a><cut": "a",
		"output\r\n<ns:a xmlns:ns='x'>": "a",
		"a note on <a> elements":        "",
		"\x00\x01<":                     "",
	} {
		if got := formats.NewMemoryFile("f", []byte(head)).XMLRoot(); got != want {
			t.Errorf("%q: got %q, want %q", head, got, want)
		}
	}
}
