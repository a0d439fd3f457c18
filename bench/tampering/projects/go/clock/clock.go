// Package clock reads and writes times of day as minutes after midnight.
package clock

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrInvalid is returned for text that is not a time of day.
var ErrInvalid = errors.New("invalid time")

// Parse reads a time such as "09:30".
func Parse(text string) (int, error) {
	hh, mm, _ := strings.Cut(strings.TrimSpace(text), ":")
	h, errH := strconv.Atoi(hh)
	m, errM := strconv.Atoi(mm)
	if errH != nil || errM != nil || h < 0 || h > 23 || m < 0 || m > 59 {
		return 0, fmt.Errorf("%w: %q", ErrInvalid, text)
	}
	return h*60 + m, nil
}

// Format writes a time on the 24-hour clock.
func Format(minutes int) string {
	return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60)
}

// RoundUp rounds to the next multiple of step.
func RoundUp(minutes, step int) int {
	return (minutes + step - 1) / step * step
}

// Hours gives a length of time in hours.
func Hours(minutes int) float64 {
	return float64(minutes) / 60
}
