package timeseries

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	// Extension ends the name of a curve's file.
	Extension = ".curve"
	firstLine = "stint curve, version 1\n"
)

type fileHeader struct {
	Readings int     `json:"readings"`
	Tracks   []Track `json:"tracks"`
}

// Encode returns the file that docs/live.md describes.
func (c *Curve) Encode() []byte {
	header, _ := json.Marshal(fileHeader{len(c.Times), c.Tracks}) // it has only integers and strings
	data := slices.Concat([]byte(firstLine), header, []byte("\n"))
	data = slices.Grow(data, 8*len(c.Times)*(1+len(c.Tracks)))
	for _, track := range slices.Concat([]Track{{Values: c.Times}}, c.Tracks) {
		for _, value := range track.Values {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(value))
		}
	}
	return data
}

// Decode reads what Encode wrote.
func Decode(data []byte) (*Curve, error) {
	data, ours := bytes.CutPrefix(data, []byte(firstLine))
	if !ours {
		return nil, errors.New("line 1: not a curve, or one that needs a newer stint")
	}
	line, data, _ := bytes.Cut(data, []byte("\n"))
	var header fileHeader
	if err := json.Unmarshal(line, &header); err != nil {
		return nil, fmt.Errorf("line 2: the header is damaged: %w", err)
	}
	if header.Readings < 2 || header.Readings > maxReadings || len(data) != 8*header.Readings*(1+len(header.Tracks)) {
		return nil, errors.New("the file is cut short, or its header is damaged")
	}
	values := make([]float64, len(data)/8)
	for i := range values {
		if values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:])); math.IsNaN(values[i]) || math.IsInf(values[i], 0) {
			return nil, errors.New("a reading is damaged")
		}
	}
	columns := slices.Collect(slices.Chunk(values, header.Readings))
	c := &Curve{Times: columns[0], Tracks: header.Tracks}
	for i := range c.Tracks {
		c.Tracks[i].Values = columns[1+i]
	}
	for i := range c.Times[1:] {
		if c.Times[i+1] <= c.Times[i] {
			return nil, errors.New("the times are out of order")
		}
	}
	return c, nil
}
