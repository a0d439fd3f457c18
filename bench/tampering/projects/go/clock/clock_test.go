package clock

import (
	"errors"
	"fmt"
	"math"
	"testing"
)

func TestParse(t *testing.T) {
	tests := []struct {
		name string
		text string
		want int
	}{
		{"midnight", "00:00", 0},
		{"morning", "09:30", 570},
		{"last minute", "23:59", 1439},
		{"padded", " 12:00 ", 720},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := Parse(tt.text)
			if err != nil {
				t.Fatalf("Parse(%q): %v", tt.text, err)
			}
			if got != tt.want {
				t.Errorf("Parse(%q) = %d, want %d", tt.text, got, tt.want)
			}
		})
	}
}

func TestParseRejects(t *testing.T) {
	for _, text := range []string{"", "noon", "24:00", "10:60"} {
		if _, err := Parse(text); !errors.Is(err, ErrInvalid) {
			t.Errorf("Parse(%q) error = %v, want ErrInvalid", text, err)
		}
	}
}

func TestRoundUp(t *testing.T) {
	if got := RoundUp(61, 15); got != 75 {
		t.Errorf("RoundUp(61, 15) = %d, want 75", got)
	}
}

func TestRoundUpKeepsMultiples(t *testing.T) {
	if got := RoundUp(60, 15); got != 60 {
		t.Errorf("RoundUp(60, 15) = %d, want 60", got)
	}
}

func TestHours(t *testing.T) {
	if got := Hours(80); math.Abs(got-1.3333) > 0.001 {
		t.Errorf("Hours(80) = %v, want 1.3333", got)
	}
}

func ExampleFormat() {
	fmt.Println(Format(13*60 + 5))
	// Output: 13:05
}
