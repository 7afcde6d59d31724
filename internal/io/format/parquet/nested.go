package parquet

import (
	"cmp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/typed"
)

// assembler reads a struct or a map, or a list of them. It puts the values of its leaves together again as JSON text.
// A null or an empty list has one entry in every leaf under it, so the first leaf's levels tell for all.
type assembler struct {
	file      *File
	root      *node
	leaves    []Reader // from root.first on
	extractor *typed.Extractor
	left      int64 // the rows of the group that are not yet assembled
	err       error

	ahead, spare *column.Vector // the rows that are assembled; the first given of them have been read
	aheadFaults  []typed.Fault
	given        int

	batch, taken *column.Vector
	faults       []typed.Fault
}

func (a *assembler) start(f *File, group int, c *typed.Column, scratch *[]byte) {
	if a.ahead == nil {
		a.ahead, a.spare = column.NewVector(column.StringType), column.NewVector(column.StringType)
	}
	a.file, a.root, a.left, a.err = f, &f.nodes[c.Node.Index], f.Groups[group].Rows, nil
	a.extractor, a.taken = typed.NewExtractor(c), column.NewVector(c.Type)
	a.leaves = slices.Grow(a.leaves[:0], a.root.end-a.root.first)[:a.root.end-a.root.first]
	for i := range a.leaves {
		a.leaves[i].Start(f, group, a.root.first+i, scratch)
		a.leaves[i].byLevels = true
	}
	a.ahead.Reset()
	a.aheadFaults, a.given = a.aheadFaults[:0], 0
}

// Ready assembles rows, since only that shows how large they are.
func (a *assembler) Ready(rows int) (int, error) {
	const enough = 1 << 20
	if a.given > 0 {
		a.spare.Reset()
		a.spare.AppendRows(a.ahead, a.given, a.ahead.Len())
		a.ahead, a.spare, a.given = a.spare, a.ahead, 0
	}
	for a.ahead.Len() < rows && (a.ahead.Len() == 0 || len(a.ahead.Data) < enough) && a.left > 0 && a.err == nil {
		start := len(a.ahead.Data)
		if repetition, _ := a.levels(a.root.first); repetition != 0 {
			a.fail(errLevels)
		}
		a.ahead.Data, a.left = a.appendValue(a.ahead.Data, a.root), a.left-1
		if string(a.ahead.Data[start:]) == "null" {
			a.ahead.AppendNull()
		} else {
			a.ahead.AppendSpan(start, len(a.ahead.Data))
		}
	}
	return min(rows, a.ahead.Len()), a.err
}

func (a *assembler) Holds() (size int64) {
	for i := range a.leaves {
		size += a.leaves[i].Holds()
	}
	return size + 3*int64(len(a.ahead.Data))
}

func (a *assembler) Next(rows int) ([]typed.Fault, error) {
	count := 0
	for count < len(a.aheadFaults) && a.aheadFaults[count].Row < rows {
		count++
	}
	a.faults = append(a.faults[:0], a.aheadFaults[:count]...)
	a.aheadFaults = slices.Delete(a.aheadFaults, 0, count)
	for i := range a.aheadFaults {
		a.aheadFaults[i].Row -= rows
	}
	var faults []typed.Fault
	a.given = rows
	a.batch, faults = a.extractor.Extract(new(a.ahead.Slice(0, rows)), a.faults)
	return faults, nil
}

func (a *assembler) Take(rows []int32) (*column.Vector, error) {
	if rows == nil {
		return a.batch, nil
	}
	a.taken.Gather(a.batch, rows)
	return a.taken, nil
}

func (a *assembler) Coded() ([]int32, *column.Vector, error) { return nil, nil, nil }

func (a *assembler) fail(err error) { a.err = cmp.Or(a.err, damaged(err)) }

// levels returns those of a leaf's next entry. After the last, or after a failure, they are those of a null row.
func (a *assembler) levels(leaf int) (repetition, definition int32) {
	r := &a.leaves[leaf-a.root.first]
	more, err := r.fillLists()
	a.err = cmp.Or(a.err, err)
	if !more || a.err != nil {
		return 0, -1
	}
	return r.lists.repetitions[r.lists.at], r.levels[r.lists.at]
}

// pass moves on past the one entry that each of a node's leaves has for it, below some definition level.
func (a *assembler) pass(n *node, below int32) {
	for leaf := n.first; leaf < n.end && a.err == nil; leaf++ {
		if _, definition := a.levels(leaf); definition < 0 || definition >= below {
			a.fail(errLevels)
		}
		a.leaves[leaf-a.root.first].lists.at++
	}
}

func (a *assembler) appendValue(dst []byte, n *node) []byte {
	_, definition := a.levels(n.first)
	switch {
	case definition < n.defined:
		a.pass(n, n.defined)
		return append(dst, "null"...)
	case n.Shape == typed.Leaf:
		return a.appendLeaf(dst, &a.leaves[n.first-a.root.first])
	case n.Shape == typed.Struct:
		dst = append(dst, '{')
		for _, member := range n.Children {
			dst = append(column.AppendJSONString(dst, []byte(member.Name)), ':')
			dst = append(a.appendValue(dst, &a.file.nodes[member.Index]), ',')
		}
		return append(dst[:len(dst)-1], '}')
	}
	brackets := "[]"
	if n.Shape == typed.Map {
		brackets = "{}"
	}
	if definition < n.filled {
		a.pass(n, n.filled)
		return append(dst, brackets...)
	}
	return append(a.appendEntries(append(dst, brackets[0]), n), brackets[1])
}

func (a *assembler) appendEntries(dst []byte, n *node) []byte {
	for start := len(dst); ; dst = append(dst, ',') {
		if n.key != nil {
			dst = typed.AppendKey(a.appendValue(dst, &a.file.nodes[n.key.Index]), len(dst))
		}
		dst = a.appendValue(dst, &a.file.nodes[n.Children[0].Index])
		if len(dst)-start > typed.MaxJSON {
			a.err = cmp.Or(a.err, typed.ErrLongJSON)
		}
		if repetition, _ := a.levels(n.first); repetition < n.repeats {
			return dst
		}
	}
}

func (a *assembler) appendLeaf(dst []byte, r *Reader) []byte {
	if r.levels[r.lists.at] != r.column.definition {
		a.fail(errLevels)
		return append(dst, "null"...)
	}
	source := typed.Values{Vector: r.source, Faults: r.sourceFaults()}
	dst, fault := source.AppendJSON(dst, int(r.place(r.lists.at)))
	r.lists.at++
	if row, count := a.ahead.Len(), len(a.aheadFaults); fault != nil && (count == 0 || a.aheadFaults[count-1].Row != row) {
		fault.Row = row
		a.aheadFaults = append(a.aheadFaults, *fault)
	}
	return dst
}
