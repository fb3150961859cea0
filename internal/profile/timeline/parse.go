package timeline

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseSpan reads FROM:UNTIL, where each is seconds or a duration, or is left out.
func ParseSpan(text string) (Span, error) {
	from, until, found := strings.Cut(text, ":")
	span := Span{secondsOf(from, 0), secondsOf(until, math.Inf(1))}
	switch {
	case !found || !(span.From >= 0) || !(span.Until >= 0):
		return span, errors.New("a span is two times with a colon between them, as in 2s:5s; either may be left out")
	case span.From >= span.Until:
		return span, errors.New("a span must end after it begins")
	}
	return span, nil
}

// secondsOf returns NaN for a text that is neither seconds nor a duration.
func secondsOf(text string, absent float64) float64 {
	if text = strings.TrimSpace(text); text == "" {
		return absent
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		return seconds
	}
	if duration, err := time.ParseDuration(text); err == nil {
		return duration.Seconds()
	}
	return math.NaN()
}
