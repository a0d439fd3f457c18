package booking

import (
	"errors"
	"testing"
)

func TestBookConflict(t *testing.T) {
	err := busyRoom(t).Book(meeting("Planning", 690, 750, 3))
	if !errors.Is(err, ErrConflict) {
		t.Fatalf("error = %v, want ErrConflict", err)
	}
}

func TestBookBackToBack(t *testing.T) {
	if err := busyRoom(t).Book(meeting("Lunch", 720, 780, 3)); err != nil {
		t.Fatalf("back-to-back booking refused: %v", err)
	}
}

func TestBookTooMany(t *testing.T) {
	err := busyRoom(t).Book(meeting("Town hall", 60, 120, 9))
	if !errors.Is(err, ErrTooMany) {
		t.Fatalf("error = %v, want ErrTooMany", err)
	}
}

func TestBusy(t *testing.T) {
	if got := busyRoom(t).Busy(); got != 75 {
		t.Errorf("Busy() = %d, want 75", got)
	}
}

func TestCancel(t *testing.T) {
	room := busyRoom(t)
	if !room.Cancel("Standup") {
		t.Fatal("Cancel did not find the booking")
	}
	if got := room.Busy(); got != 60 {
		t.Errorf("Busy() = %d, want 60", got)
	}
}

func TestAgenda(t *testing.T) {
	checkGolden(t, "agenda.golden", busyRoom(t).Agenda())
}
