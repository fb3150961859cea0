package tau

import (
	"bytes"
	"html"
	"strings"
)

// An attribute also has the text that it was read from, up to and with its end tag.
type attribute struct{ key, value, text string }

// appendAttributes reads a file's metadata. TAU does not always write well-formed XML, and a decoder
// would take longer than all the rest of the file. Most attributes are as in any other file of the run.
func appendAttributes(list []attribute, xml []byte, other []attribute) []attribute {
	const end = "</attribute>"
	for len(xml) > 0 {
		if i := len(list); i < len(other) && hasPrefix(xml, other[i].text) && strings.HasSuffix(other[i].text, end) {
			list, xml = append(list, other[i]), xml[len(other[i].text):]
			continue
		}
		length := len(xml)
		if at := bytes.Index(xml, []byte(end)); at >= 0 {
			length = at + len(end)
		}
		text := string(xml[:length])
		key, rest, hasKey := elementText(text, "<name>", "</name>")
		value, _, hasValue := elementText(rest, "<value>", "</value>")
		if xml = xml[length:]; hasKey && hasValue {
			list = append(list, attribute{key, value, text})
		}
	}
	return list
}

func elementText(xml, open, end string) (text, rest string, ok bool) {
	_, xml, _ = strings.Cut(xml, open)
	text, rest, ok = strings.Cut(xml, end)
	if raw, isRaw := strings.CutPrefix(text, "<![CDATA["); isRaw {
		return strings.TrimSuffix(raw, "]]>"), rest, ok
	}
	return html.UnescapeString(text), rest, ok
}

// MetricName returns the metric that a file's tag stands for.
func MetricName(tag string) string {
	if name, ok := strings.CutPrefix(tag, tagPrefix+"_MULTI_"); ok {
		return name
	}
	if strings.HasPrefix(tag, tagPrefix+"_hw_counters") {
		return "Hardware Counter"
	}
	return "Time"
}
