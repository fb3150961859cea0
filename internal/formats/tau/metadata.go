package tau

import (
	"html"
	"strings"
)

type attribute struct{ key, value string }

// attributes reads a file's metadata. TAU does not always write well-formed
// XML, and a decoder would take longer than all the rest of the file.
func attributes(xml string) []attribute {
	var list []attribute
	for element := range strings.SplitSeq(xml, "</attribute>") {
		key, rest, hasKey := elementText(element, "<name>", "</name>")
		value, _, hasValue := elementText(rest, "<value>", "</value>")
		if hasKey && hasValue {
			list = append(list, attribute{key, value})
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
