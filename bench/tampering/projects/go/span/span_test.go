package span

import (
	"reflect"
	"testing"
)

func assertSpans(t *testing.T, got, want []Span) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOverlaps(t *testing.T) {
	if !(Span{0, 30}).Overlaps(Span{20, 40}) {
		t.Error("spans that share minutes should overlap")
	}
}

func TestContains(t *testing.T) {
	s := Span{10, 20}
	if !s.Contains(10) {
		t.Error("the start should be inside")
	}
	if s.Contains(20) {
		t.Error("the end should be outside")
	}
}

func TestMergeTouching(t *testing.T) {
	assertSpans(t, Merge([]Span{{0, 10}, {10, 20}}), []Span{{0, 20}})
}

func TestMergeNested(t *testing.T) {
	assertSpans(t, Merge([]Span{{0, 60}, {10, 20}}), []Span{{0, 60}})
}

func TestMergeUnsorted(t *testing.T) {
	assertSpans(t, Merge([]Span{{30, 40}, {0, 10}}), []Span{{0, 10}, {30, 40}})
}
