package input

// parquetFormat is the format's entry.
var parquetFormat = &format{
	name: "parquet", extensions: []string{".parquet"},
	signature: signature{magic: "PAR1\x15", what: "a Parquet file; set format: parquet"},
	reader: &formatReader{
		options: []string{"rest", "column"}, binary: true, keepsEmpty: true,
		survey: surveyParquet, open: openParquet,
	},
}
