package input

import "slices"

// all has an entry for each format, in the order in which messages list them.
var allFormats = []*format{
	csvFormat,
	tsvFormat,
	whitespaceFormat,
	linesFormat,
	keyValueFormat,
	fixedFormat,
	regexFormat,
	jsonLinesFormat,
	jsonFormat,
	parquetFormat,
	xlsFormat,
	xlsxFormat,
}

// readable has the formats that an input can have.
var readable = having(func(f *format) bool { return f.reader != nil })

func having(part func(*format) bool) []*format {
	return slices.DeleteFunc(slices.Clone(allFormats), func(f *format) bool { return !part(f) })
}

// formatNames returns the name of each format.
func formatNames(list []*format) []string {
	names := make([]string, len(list))
	for i, f := range list {
		names[i] = f.name
	}
	return names
}

// signatures returns those of the formats that have one.
func signatures() []signature {
	var known []signature
	for _, f := range readable {
		if f.signature.magic != "" {
			known = append(known, f.signature)
		}
	}
	return known
}
