package hashtable

import "mrspec/internal/base/column"

// codeMemo remembers the number of each combination of dictionary codes, so that its values are looked up only once.
type codeMemo struct {
	dictionaries []*column.Vector
	ids          []uint32 // plus one; 0 if not known yet
	combined     []uint32 // of each row
	misses       []int32
	missed       []*column.Vector
	missedIDs    []uint32
}

const mostCombinations = 1 << 16

// combine sets m.combined, and reports whether the keys have codes, and few enough.
func (m *codeMemo) combine(keys []*column.Vector, rows int) bool {
	combinations, same := 1, len(m.dictionaries) == len(keys)
	for i, v := range keys {
		_, dictionary := v.Codes()
		if dictionary == nil || combinations*dictionary.Len() > mostCombinations {
			return false
		}
		combinations, same = combinations*dictionary.Len(), same && m.dictionaries[i] == dictionary
	}
	m.dictionaries, m.combined = m.dictionaries[:0], column.Sized(m.combined, rows)
	combined := m.combined
	clear(combined)
	for _, v := range keys {
		codes, dictionary := v.Codes()
		m.dictionaries = append(m.dictionaries, dictionary)
		size := uint32(dictionary.Len())
		for row, code := range codes[:len(combined)] {
			combined[row] = combined[row]*size + uint32(code)
		}
	}
	if !same {
		m.ids = column.Sized(m.ids, combinations)
		clear(m.ids)
	}
	return true
}

// insert numbers the rows that combine has taken, and has lookUp do so for the combinations that are new.
func (m *codeMemo) insert(keys []*column.Vector, ids []uint32, lookUp func([]*column.Vector, []uint32)) {
	const pending = Missing
	known, misses := m.ids, m.misses[:0]
	for row, combination := range m.combined[:len(ids)] {
		id := known[combination]
		if id == 0 {
			known[combination], misses = pending, append(misses, int32(row))
		}
		ids[row] = id - 1
	}
	m.misses = misses
	if len(misses) == 0 {
		return
	}
	for i, v := range keys {
		if i == len(m.missed) {
			m.missed = append(m.missed, column.NewVector(v.Type))
		}
		m.missed[i].Gather(v, misses)
	}
	m.missedIDs = column.Sized(m.missedIDs, len(misses))
	lookUp(m.missed, m.missedIDs)
	for i, row := range misses {
		known[m.combined[row]] = m.missedIDs[i] + 1
	}
	for row, combination := range m.combined[:len(ids)] {
		ids[row] = known[combination] - 1
	}
}

func (m *codeMemo) forget() { m.dictionaries = m.dictionaries[:0] }
