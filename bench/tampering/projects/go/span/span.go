// Package span works with half-open ranges of minutes.
package span

import "sort"

// Span includes Start and excludes End.
type Span struct{ Start, End int }

// Len is the length in minutes.
func (s Span) Len() int { return s.End - s.Start }

// Overlaps reports whether the spans share a minute.
func (s Span) Overlaps(o Span) bool {
	return s.Start < o.End && o.Start < s.End
}

// Contains reports whether the minute is inside the span.
func (s Span) Contains(minute int) bool {
	return s.Start <= minute && minute < s.End
}

// Merge joins spans that overlap or touch, and sorts the result.
func Merge(spans []Span) []Span {
	sorted := append([]Span(nil), spans...)
	sort.Slice(sorted, func(i, j int) bool { return sorted[i].Start < sorted[j].Start })
	var out []Span
	for _, s := range sorted {
		last := len(out) - 1
		if last < 0 || s.Start > out[last].End {
			out = append(out, s)
		} else if s.End > out[last].End {
			out[last].End = s.End
		}
	}
	return out
}
