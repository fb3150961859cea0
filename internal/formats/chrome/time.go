package chrome

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
)

const (
	nanosecondsPerSecond = 1e9
	microsecond          = 1000
	// maxMicroseconds is in the year 2096, and leaves room to add a duration to a start.
	maxMicroseconds = 4e15
)

// parseTime turns microseconds into nanoseconds. It is exact for plain decimals, as a
// float could not be for times since 1970.
func parseTime(text []byte) (int64, error) {
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	if micros, ok := digits(whole); ok && len(whole) > 0 && micros <= maxMicroseconds {
		if part, ok := digits(fraction); ok {
			return micros*microsecond + int64(math.Round(float64(part)*microsecond/math.Pow10(len(fraction)))), nil
		}
	}
	micros, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !(math.Abs(micros) <= maxMicroseconds) {
		return 0, fmt.Errorf("%.30q is not a time in microseconds", text)
	}
	floor := math.Floor(micros)
	return int64(floor)*microsecond + int64(math.Round((micros-floor)*microsecond)), nil
}

func digits(text []byte) (value int64, ok bool) {
	const safeDigits = 18
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		value = value*10 + int64(c-'0')
	}
	return value, len(text) <= safeDigits
}
