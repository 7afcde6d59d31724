package operator

import (
	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/spill"
)

// heldRows is the right rows of one key, in pages of which all but the last are in a store.
type heldRows struct {
	store    *spill.Store
	pageSize int
	rows     int
	// If budget is set, a page grows for as long as that has room, since only the page in memory is searched.
	budget   *memory.Budget
	borrowed int
	stored   []spill.Block
	page     *column.Batch
	matched  []bool

	read   *column.Batch
	buffer []byte
}

func (h *heldRows) add(b *column.Batch, from int) error {
	if from == b.Len {
		return nil
	}
	h.page.AppendRows(b, from, b.Len)
	h.rows += b.Len - from
	over := h.page.Size() - h.pageSize - h.borrowed
	if over < 0 {
		return nil
	}
	const largest = 1 << 30 // a vector's spans have 32 bits
	if h.budget != nil && h.page.Size() < largest && h.budget.Take(int64(over+1)) {
		h.borrowed += over + 1
		return nil
	}
	h.buffer = column.Pack(h.buffer[:0], h.page)
	block, err := h.store.Put(h.buffer)
	h.stored, h.page = append(h.stored, block), column.NewBatch(h.page.Types())
	return err
}

// each makes every page in turn the pairer's right rows, and calls visit.
func (h *heldRows) each(p *pairer, visit func() error) error {
	if p.keepsRight && p.match != nil && len(h.matched) < h.rows {
		h.matched = make([]bool, h.rows)
	}
	matched := h.matched
	for _, block := range h.stored {
		if err := p.flush(); err != nil {
			return err
		}
		data, err := h.store.Get(block, &h.buffer)
		if err != nil {
			return err
		}
		column.Unpack(h.read, data)
		p.right, p.rightsMatched, matched = h.read, matched, matched[min(h.read.Len, len(matched)):]
		if err := visit(); err != nil {
			return err
		}
	}
	if p.right != h.page {
		if err := p.flush(); err != nil {
			return err
		}
	}
	p.right, p.rightsMatched = h.page, matched
	return visit()
}

func (h *heldRows) clear() {
	h.store.Close()
	h.page.Reset()
	if h.borrowed > 0 {
		h.budget.Give(int64(h.borrowed))
		h.page, h.borrowed = column.NewBatch(h.page.Types()), 0
	}
	h.rows, h.stored, h.matched = 0, nil, nil
}
