package aggregate

import (
	"fmt"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// Meter finds the first row whose frame would not fit in memory. It counts values and not storage,
// so that this row does not depend on how the batches were cut.
type Meter struct {
	source  string
	memory  int64
	totals  *frameTotals
	weights []int64
}

const (
	// A row in a frame is charged for its bookkeeping, and twice for its values: storage is freed and grown by halves.
	rowOverhead  = 32
	storageSlack = 2

	// maxTextFrame bounds a frame that holds strings or lists, whose offsets have 32 bits.
	maxTextFrame = 3 << 30
)

// NewMeter returns a meter for frames as NewSlider describes them. Source names their function in the error.
func NewMeter(source string, moving bool, memory int64) *Meter {
	return &Meter{source: source, memory: memory, totals: newFrameTotals(moving)}
}

// Check takes rows as Slide does.
func (m *Meter) Check(columns []*column.Vector, starts []int64) *column.RowError {
	return m.check(columns, starts, nil)
}

// check does not charge for a row that is marked as skipped.
func (m *Meter) check(columns []*column.Vector, starts []int64, skipped []bool) *column.RowError {
	fixed := int64(rowOverhead)
	for _, v := range columns {
		fixed += storageSlack * fixedSize(v.Type)
	}
	m.weights = grownWith(m.weights[:0], len(starts), fixed)
	limit := m.memory
	for _, v := range columns {
		if v.Type.Kind == column.String || v.Type.Kind == column.List {
			limit = min(limit, maxTextFrame)
			for i := range m.weights {
				m.weights[i] += storageSlack * payloadSize(v, i)
			}
		}
	}
	for i, skip := range skipped {
		m.weights[i] *= column.BoolInt(!skip)
	}
	m.totals.slide(m.weights, starts)
	for i, weight := range m.weights {
		if weight > limit {
			return &column.RowError{Row: i, Err: m.tooLarge(limit)}
		}
	}
	return nil
}

func (m *Meter) tooLarge(limit int64) error {
	reason := "do not fit in their share of --memory; raise --memory, or"
	if limit < m.memory {
		reason = "hold more text than one window can, whatever --memory is;"
	}
	return fmt.Errorf("%s: the rows that this window must keep %s use a narrower frame or a finer key", diag.Escape(m.source), reason)
}

func fixedSize(t column.Type) int64 {
	if t.Kind == column.Decimal {
		return 16
	}
	return 8
}

// payloadSize returns the bytes of a string, or of a list's elements.
func payloadSize(v *column.Vector, row int) int64 {
	if v.IsNull(row) {
		return 0
	}
	span := v.Spans[row]
	if v.Type.Kind == column.String {
		return int64(span.Len())
	}
	size := int64(span.Len()) * fixedSize(v.Elems.Type)
	if kind := v.Elems.Type.Kind; kind == column.String || kind == column.List {
		for i := span.Start; i < span.End; i++ {
			size += payloadSize(v.Elems, int(i))
		}
	}
	return size
}
