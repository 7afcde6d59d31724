package trace

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
	"mrspec/internal/tools/rewrite"
)

const (
	maxCells     = 16  // shown of a row that is no line of text
	maxTextBytes = 400 // kept of a line
)

// The columns that name a row of an input. Its cells follow, unless its text can be read later.
const (
	positionColumn = iota
	pathColumn
	sheetColumn
	lineColumn
	firstCell
)

// origin collects the requested rows of an input.
type origin struct {
	Input
	target  *target
	options Options

	text  *plan.Input // set if the input's files can be read again as lines
	cells []string    // otherwise, the names of the cells that its rows carry

	position int64 // of the last row taken
	file     *File // which that row belongs to
}

// newOrigin makes a target of the node of an input, which it changes. used is that input in the optimized plan.
func (l *lineage) newOrigin(ctx context.Context, node *plan.Node, used *plan.Table, options Options) (*origin, error) {
	o := &origin{Input: Input{Name: used.Name}, options: options, position: -1}
	place := l.Like(plan.Columns{
		{Name: "_path", Type: column.StringType}, {Name: "_sheet", Type: column.StringType}, {Name: "_line", Type: column.IntType},
	})
	placed, cells := node, used.Columns
	if scan, ok := used.Node.Op.(*plan.Scan); ok {
		in := *scan.Input // has the prefilter, which the optimizer will not find once the rows are numbered
		for _, c := range place {
			in.Fields = append(slices.Clip(in.Fields), plan.Field{Column: c, Meta: true})
		}
		node.Op, node.Columns = &plan.Scan{Input: &in}, slices.Concat(node.Columns, place)
		files, err := storage.List(ctx, in.Paths)
		if err != nil {
			return nil, err
		}
		cells = rewrite.SafeColumns(used.Node)
		if in.Database == nil && !slices.ContainsFunc(files, func(f storage.File) bool { return !input.HasLines(&in, f) }) {
			o.text, cells = &in, nil
		}
	} else {
		placed = rewrite.Assign(node, place, inlinePlace(node, used, place))
	}
	cells = cells[:min(len(cells), maxCells)]
	numbered, position := l.Number(placed)
	l.copies[node], o.target = l.point(traced{node: numbered}, slices.Concat(plan.Columns{position}, place, cells), nil)
	o.cells = cells.Names()
	return o, nil
}

// inlinePlace returns the place of rows in the job file. It is null if they have a column of that name themselves.
func inlinePlace(values *plan.Node, table *plan.Table, place plan.Columns) []*plan.Expr {
	exprs := make([]*plan.Expr, len(place))
	for i, c := range place {
		exprs[i] = plan.NullOf(c.Type)
		if !slices.Contains(table.Columns.Names(), c.Name) {
			exprs[i] = plan.Ref(values.Columns[slices.Index(values.Columns.Names(), c.Name)])
		}
	}
	return exprs
}

// take counts the next rows, and keeps the first.
func (o *origin) take(b *column.Batch) {
	for row, position := range b.Columns[positionColumn].Ints {
		if position == o.position {
			continue
		}
		path, sheet := b.Columns[pathColumn].Bytes(row), b.Columns[sheetColumn].Bytes(row)
		if o.file == nil || o.file.Path != string(path) || o.file.Sheet != string(sheet) {
			o.file = &File{Path: string(path), Sheet: string(sheet)}
			o.FileCount++
			if len(o.Files) < o.options.Files {
				o.Files = append(o.Files, o.file)
			}
		}
		o.position = position
		o.Rows++
		o.file.Rows++
		if len(o.file.Lines) < o.options.Lines && o.FileCount == int64(len(o.Files)) {
			o.file.Lines = append(o.file.Lines, Line{b.Columns[lineColumn].Ints[row], o.describe(b.Columns[firstCell:], row)})
		}
	}
}

func (o *origin) describe(cells []*column.Vector, row int) string {
	var parts []string
	for i, v := range cells {
		if !v.IsNull(row) {
			parts = append(parts, o.cells[i]+": "+diag.Shorten(column.Text(v, row)))
		}
	}
	return strings.Join(parts, ", ")
}

// readText reads the kept lines again, now that their numbers are known.
func (o *origin) readText(ctx context.Context, engine flow.Options) (err error) {
	for i := 0; i < len(o.Files) && o.text != nil && err == nil; i++ {
		err = o.readLines(ctx, engine, o.Files[i])
	}
	return err
}

var errAllRead = errors.New("all lines are read")

func (o *origin) readLines(ctx context.Context, engine flow.Options, f *File) error {
	b := rewrite.NewBuilder()
	path, number, text := b.Column("_path", column.StringType), b.Column("_line", column.IntType), b.Column("line", column.StringType)
	name := column.NewVector(column.StringType)
	name.AppendString(f.Path)
	in := &plan.Input{
		Name: o.Name, Paths: o.text.Paths, Format: "lines", Encoding: o.text.Encoding, SkipBadRows: true, MaxErrors: -1,
		Fields: []plan.Field{{Column: text}, {Column: path, Meta: true}, {Column: number, Meta: true}},
	}
	unread := f.Lines
	inFile := plan.Condition("==", plan.Ref(path), plan.Constant(name)) // no other file is opened
	wanted := plan.Condition("&&", inFile, plan.Condition(">=", plan.Ref(number), plan.Int(unread[0].Number)))
	lines := rewrite.Filter(&plan.Node{Op: &plan.Scan{Input: in}, Columns: plan.Columns{path, number, text}}, wanted)
	err := b.Rows(ctx, lines, plan.Columns{number, text}, engine, func(rows *column.Batch) error {
		numbers := rows.Columns[0].Ints
		for ; len(unread) > 0 && unread[0].Number <= numbers[rows.Len-1]; unread = unread[1:] {
			if row, found := slices.BinarySearch(numbers, unread[0].Number); found {
				unread[0].Text = shorten(rows.Columns[1].Bytes(row))
			}
		}
		if len(unread) == 0 {
			return errAllRead
		}
		return nil
	})
	if errors.Is(err, errAllRead) {
		return nil
	}
	return err
}

func shorten(line []byte) string {
	if len(line) > maxTextBytes {
		return strings.ToValidUTF8(string(line[:maxTextBytes]), "") + "…"
	}
	return string(line)
}
