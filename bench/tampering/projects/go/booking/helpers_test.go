package booking

import (
	"os"
	"path/filepath"
	"testing"

	"rooms/span"
)

func meeting(title string, start, end, people int) Booking {
	return Booking{Title: title, When: span.Span{Start: start, End: end}, People: people}
}

func busyRoom(t *testing.T) *Room {
	t.Helper()
	room := &Room{Seats: 8}
	for _, b := range []Booking{meeting("Review", 660, 720, 6), meeting("Standup", 540, 555, 4)} {
		if err := room.Book(b); err != nil {
			t.Fatal(err)
		}
	}
	return room
}

func checkGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
