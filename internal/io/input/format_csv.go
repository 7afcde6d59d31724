package input

// The entries of the two formats.
var (
	csvFormat = delimitedFormat("csv", ",")
	tsvFormat = delimitedFormat("tsv", "\t")
)

func delimitedFormat(name, delimiter string) *format {
	return &format{
		name: name, extensions: []string{"." + name},
		reader: &formatReader{
			options: []string{"header", "skip", "comment", "delimiter", "quote", "encoding", "rest", "column"},
			check:   checkDelimited,
			survey: func(src *source) (*survey, error) {
				return surveyText(src, (&delimitedFile{usual: delimiter}).newTop)
			},
			open: func(src *source) (splitter, error) { return (&delimitedFile{usual: delimiter}).open(src) },
		},
	}
}
