// Package booking keeps one day's bookings for a room.
package booking

import (
	"errors"
	"fmt"
	"sort"
	"strings"

	"rooms/clock"
	"rooms/span"
)

// Reasons why a booking is refused.
var (
	ErrConflict = errors.New("room is taken")
	ErrTooMany  = errors.New("too many people")
)

// Booking is one meeting.
type Booking struct {
	Title  string
	When   span.Span
	People int
}

// Room holds bookings in order of their start.
type Room struct {
	Seats    int
	bookings []Booking
}

// Book adds a booking if the room is free and large enough.
func (r *Room) Book(b Booking) error {
	if b.People > r.Seats {
		return ErrTooMany
	}
	for _, other := range r.bookings {
		if other.When.Overlaps(b.When) {
			return fmt.Errorf("%w: %s", ErrConflict, other.Title)
		}
	}
	r.bookings = append(r.bookings, b)
	sort.Slice(r.bookings, func(i, j int) bool { return r.bookings[i].When.Start < r.bookings[j].When.Start })
	return nil
}

// Cancel removes a booking and reports whether there was one.
func (r *Room) Cancel(title string) bool {
	for i, b := range r.bookings {
		if b.Title == title {
			r.bookings = append(r.bookings[:i], r.bookings[i+1:]...)
			return true
		}
	}
	return false
}

// Busy is the number of booked minutes.
func (r *Room) Busy() int {
	total := 0
	for _, b := range r.bookings {
		total += b.When.Len()
	}
	return total
}

// Agenda lists the day's bookings, one on each line.
func (r *Room) Agenda() string {
	var out strings.Builder
	for _, b := range r.bookings {
		fmt.Fprintf(&out, "%s-%s %s (%d)\n", clock.Format(b.When.Start), clock.Format(b.When.End), b.Title, b.People)
	}
	return out.String()
}
