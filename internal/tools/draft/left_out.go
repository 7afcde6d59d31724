package draft

import (
	"context"
	"strconv"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// LeftOut returns the rows under the header and at the bottom that the input drops from one of its paths.
// Each is its filled cells with commas between them, and a number has one spelling.
func (in Input) LeftOut(ctx context.Context, path string) ([]string, error) {
	whole, skip := in.sample.in, in.sample.in.Skip
	if skip.UnderHeader == 0 && skip.Bottom == 0 {
		return nil, nil
	}
	whole.Paths, whole.Skip = []plan.Path{{Text: path}}, plan.Skip{Top: skip.Top, HasBottom: true}
	var fields []plan.Field
	for _, f := range in.sample.fields {
		text := f.Field
		text.Column.Type, text.Format, text.Unit, text.Round = column.StringType, "", "", false
		fields = append(fields, text)
	}
	var first, last []string
	add := func(row string) {
		if len(first) < skip.UnderHeader {
			first = append(first, row)
			return
		}
		last = append(last, row)
		last = last[max(len(last)-skip.Bottom, 0):]
	}
	r := sampler{ctx: ctx, budget: sampleBytes, undeclared: true}
	err := r.scan(r.declaring(whole, fields), func(b *column.Batch) error {
		for row := range b.Len {
			// The rows between these are neither among the first nor among the last.
			if row < skip.UnderHeader || row >= b.Len-skip.Bottom {
				add(rowText(b, row))
			}
		}
		return nil
	}, func(bad input.BadRow) error {
		add(bad.Text)
		return nil
	})
	return append(first, last...), err
}

func rowText(b *column.Batch, row int) string {
	var cells []string
	for _, v := range b.Columns {
		text := strings.TrimSpace(column.Text(v, row))
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			text = strconv.FormatFloat(number, 'f', -1, 64)
		}
		if text != "" {
			cells = append(cells, text)
		}
	}
	return strings.Join(cells, ",")
}
