package spec

import "testing"

func TestEscapesThatNobodyMeans(t *testing.T) {
	for keys, want := range map[string]string{
		`path: a, delimiter: "\001"`:        `write \x01`,
		`path: a, delimiter: '\001'`:        `write "\x01"`,
		`path: a, delimiter: ^A`:            `write "\x01"`,
		`path: a, delimiter: tab`:           `write "\t"`,
		`path: a, quote: "\042"`:            `write \x22`,
		`path: a, nulls: ["\N"]`:            `U+0085`,
		`path: a, pattern: "\b(?P<w>.+)"`:   `backspace`,
		`path: "data\new.csv"`:              `write the path with /`,
		`rows: [{s: "a\001b"}]`:             `write \x01`,
		`rows: [{label: a}, {lable: b}]`:    `spell them alike`,
		`rows: [{unit_id: a}, {UnitID: b}]`: `spell them alike`,
	} {
		_, err := loadText("version: 1\nsteps: {s: {}}\ninputs: {t: {" + keys + "}}\n")
		wantMistake(t, err, want)
	}
	for _, keys := range []string{
		`path: a, delimiter: "\x01"`, `path: a, delimiter: "\0"`, `path: a, nulls: ['\N', "\\N"]`, `path: 'data\new.csv'`, `path: "data\\new.csv"`,
		`rows: [{label: a}, {lable: b, label: null}]`, `rows: [{week1: a}, {week2: b}]`,
	} {
		if _, err := loadText("version: 1\nsteps: {s: {}}\ninputs: {t: {" + keys + "}}\n"); err != nil {
			t.Errorf("%s: %v", keys, err)
		}
	}
}
