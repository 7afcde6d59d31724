package draft

import (
	"cmp"
	"slices"
	"strings"

	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// mostTables is how many inputs one path gives at most.
const mostTables = 100

// tables samples each table of some files: the sheets of a workbook, the arrays of JSON, or the elements that repeat in XML.
func (r sampler) tables(in plan.Input, files []storage.File) ([]*sample, error) {
	if len(files) > 0 && in.Format == "" && in.At == "" {
		format, book := input.FormatName(&in, files[0]), in
		book.Format = "xls"
		if (format == "" || format == "xml") && input.IsMarkupWorkbook(r.ctx, &in, files[0]) {
			if samples, err := r.tables(book, files); err == nil {
				return samples, nil
			}
		}
	}
	choices := r.tableChoices(in, files)
	if len(choices) > 1 {
		each := r
		each.budget = max(r.budget/len(choices), leastSampleBytes)
		if samples := each.eachTable(choices, files); len(samples) > 0 {
			return samples, r.ctx.Err()
		}
	}
	s, err := r.settled(in, files)
	return []*sample{s}, err
}

// tableChoices returns an input for each table, the likeliest to be wanted first.
func (r sampler) tableChoices(in plan.Input, files []storage.File) (choices []plan.Input) {
	if len(files) == 0 || in.At != "" || in.Sheet != "" || in.SheetNumber > 0 {
		return nil
	}
	choice := in
	switch input.FormatName(&in, files[0]) {
	case "xls", "xlsx":
		for _, sheet := range input.Sheets(r.ctx, &in, files[0]) {
			choice.Name, choice.Sheet = cmp.Or(wordIn(sheet), in.Name+"_"+strings.Trim(notWord().ReplaceAllString(sheet, "_"), "_")), sheet
			choices = append(choices, choice)
		}
	case "json":
		for _, path := range r.arrays(in) {
			choice.Name, choice.At = cmp.Or(wordIn(path[len(path)-1].Key), in.Name), path.String()
			choices = append(choices, choice)
		}
	case "xml":
		for _, path := range r.elements(in) {
			choice.Name, choice.At = cmp.Or(wordIn(path), in.Name), path
			choices = append(choices, choice)
		}
	}
	return choices
}

// eachTable leaves out the tables that are empty, and with a note those that cannot be read.
func (r sampler) eachTable(choices []plan.Input, files []storage.File) (samples []*sample) {
	var notes []string
	if len(choices) > mostTables {
		choices, notes = choices[:mostTables], []string{"Left out: the tables from " + choices[mostTables].Name + " on, which are too many."}
	}
	for i, in := range choices {
		s, err := r.settled(in, files)
		switch {
		case err != nil && i == 0:
			return nil // other files may name their sheets otherwise, or the file is at fault
		case err != nil:
			notes = append(notes, "Left out: "+err.Error())
		case len(s.fields) > 0:
			s.isSideTable = len(samples) > 0
			samples = append(samples, s)
		}
	}
	if len(samples) > 1 && samples[0].in.Sheet != "" && samples[0].hasColumnsOf(samples[1]) {
		notes = append(notes, `To read sheets with the same columns as one input, set sheet: "*".`)
	}
	if len(samples) == 1 && notes == nil && samples[0].in.Sheet == choices[0].Sheet && samples[0].in.Sheet != "" {
		return nil // the other sheets are empty, so it needs no name
	}
	if len(samples) > 0 {
		samples[0].notes = append(samples[0].notes, notes...)
	}
	return samples
}

// eachMember samples the files of one archive apart, for when they are no one table. It returns nil if they are not several tables.
func (r sampler) eachMember(in plan.Input, files []storage.File) (samples []*sample) {
	isElsewhere := func(f storage.File) bool { return !f.IsMember() || f.Location != files[0].Location }
	if len(files) < 2 || len(files) > mostTables || slices.ContainsFunc(files, isElsewhere) {
		return nil
	}
	var notes []string
	r.budget = max(r.budget/len(files), leastSampleBytes)
	for _, file := range files {
		in.Name, in.Paths = baseName(file.Path), []plan.Path{{Text: file.Path}}
		tables, err := r.tables(in, []storage.File{file})
		switch {
		case err != nil && input.FormatName(&in, file) != "":
			return nil // a table that cannot be read must not go missing
		case err != nil || tables[0].format == "lines" || len(tables[0].fields) == 0:
			notes = append(notes, "Left out: "+file.Path+", which is no table.")
		default:
			samples = append(samples, tables...)
		}
	}
	if len(samples) > 0 {
		samples[0].notes = append(samples[0].notes, notes...)
	}
	return samples
}
