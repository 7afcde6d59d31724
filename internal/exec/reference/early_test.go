package reference

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/plan/physical"
)

// The jobs of generate seldom have what sieves and searched matches work on: filters of many terms above chains of joins,
// and keys with many rows. These do. Each must give the bytes, or the error, that it gives with neither.

type starRow struct {
	ID    int64    `parquet:"id,delta"` // rises, so statistics rule out row groups
	Ref   *int64   `parquet:"ref,optional,dict"`
	Group *int64   `parquet:"grp,optional"`
	N     *int64   `parquet:"n,optional"`
	X     *float64 `parquet:"x,optional"`
	Day   int32    `parquet:"day,date"`
	Tag   *string  `parquet:"tag,optional,dict"`
	Note  string   `parquet:"note,plain"`
}

func sometimes[T any](g *generator, value T) *T {
	if g.chance(8) {
		return nil
	}
	return &value
}

func (g *generator) starTable(rows int, idsRepeat bool) string {
	var file strings.Builder
	writer := parquet.NewGenericWriter[starRow](&file, parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(int64(rows/pick(g, 1, 4)+1)), parquet.PageBufferSize(pick(g, 256, 1<<20)))
	all := make([]starRow, rows)
	for i := range all {
		all[i] = starRow{
			int64(i), sometimes(g, g.Int64N(60)), sometimes(g, g.Int64N(2)), sometimes(g, g.Int64N(40)), sometimes(g, float64(g.IntN(80))/2),
			int32(19000 + i/2), sometimes(g, pick(g, "a", "b", "c")), fmt.Sprint("note ", g.IntN(50)),
		}
	}
	if idsRepeat {
		all[g.IntN(rows-1)+1].ID--
	}
	if _, err := writer.Write(all); err != nil || writer.Close() != nil {
		panic("cannot write the table")
	}
	return file.String()
}

// starCondition joins tests on the columns of some tables, each given as the prefix of its columns.
func (g *generator) starCondition(depth int, prefixes ...string) string {
	if depth > 0 && g.chance(70) {
		return "(" + g.starCondition(depth-1, prefixes...) + pick(g, " && ", " && ", " || ") + g.starCondition(depth-1, prefixes...) + ")"
	}
	test := pick(g, `@id < #`, `@id >= #`, `@id in [3, #, 70]`, `@id in 10..#`, `# > @n`, `@n != #`, `@n == nil`, `@ref == #`, `@ref < $n`, `@x <= #`, `@x > $n`,
		`@tag == "a"`, `@tag > "a"`, `(@tag ?? "b") == "b"`, `@note endsWith "1"`, `year(@day) == 2022`, `@day > "2022-02-01"`, `!(@n < #)`)
	if g.chance(3) {
		test = `100 / @n > 4`
	}
	return strings.NewReplacer("@", pick(g, prefixes...), "$", pick(g, prefixes...), "#", fmt.Sprint(g.IntN(60))).Replace(test)
}

func (g *generator) starMatch() string {
	var terms []string
	for range 1 + g.IntN(3) {
		l, r, operator := "l."+pick(g, "n", "x", "ref"), "r."+pick(g, "n", "x", "id"), pick(g, "<", "<=", ">", ">=")
		terms = append(terms, pick(g,
			l+operator+r, l+operator+r, r+operator+l+" - 3", "("+r+" == nil || "+l+operator+r+")", "l.day"+operator+"r.day", "l.tag"+operator+"r.tag",
			pick(g, `l.tag == r.tag`, `l.tag == r.tag`, `l.id / r.ref > 2`, `900 / l.n`+operator+r)))
	}
	return strings.Join(terms, " && ")
}

// starJob has $match where its match stands, if it has one.
func (g *generator) starJob() string {
	kind, key := pick(g, "inner", "inner", "left", "right", "full", "semi", "anti"), pick(g, "ref", "ref", "note", "grp", "[grp, tag]", "[]")
	match, right, sides := "", `{rn: r.n, rref: r.ref}`, []string{"", "p.", "q."}
	if strings.Contains(key, "grp") || key == "[]" {
		match = `match: '$match', `
	}
	ref := "l.ref"
	if key == "ref" {
		ref = "ref" // of either side
	}
	if kind == "semi" || kind == "anti" {
		right = `{rn: l.n, rref: l.ref}`
	}
	return fmt.Sprintf(`version: 1
inputs: {a: {path: a.parquet}, b: {path: b.parquet}, c: {path: c.parquet}}
steps:
  joined:
    map:
      - {from: a, tag: l, where: '%s', key: %s}
      - {from: b, tag: r, where: '%s', key: %[2]s}
    reduce: {join: %[4]s, %[5]sselect: [l.id, {ref: %[6]s}, l.n, l.x, l.day, l.tag, l.note, %[7]s]}
  looked:
    map:
      lookup: {p: {from: c, key: {id: rref}}, q: {from: c, key: {id: p.ref}}}
      where: '%[8]s'
      %[9]s
`, g.starCondition(1, ""), key, g.starCondition(1, ""), kind, match, ref, right,
		g.starCondition(3, sides...), pick(g, `value: ["*", {t: q.tag}]`, "key: [tag, rn]\n    reduce: {aggregate: {rows: count(), total: sum(q.n)}}"))
}

func TestDroppingRowsEarlyChangesNothing(t *testing.T) {
	forEachSeed(t, *seeds, func(t *testing.T, seed uint64) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		job, match := g.starJob(), g.starMatch()
		g.files = map[string]string{
			"a.parquet": g.starTable(pick(g, 100, 300, 2500), false), "b.parquet": g.starTable(pick(g, 50, 200), false), "c.parquet": g.starTable(50, g.chance(10)),
		}
		dir := g.writeFiles(t)
		run := func(match string, options flow.Options) string {
			g.yaml.Reset()
			g.yaml.WriteString(strings.Replace(job, "$match", match, 1))
			stdout, err := g.run(t.Context(), dir, way{"local", local.Run, options})
			if errors.Is(err, errRefused) {
				t.Fatalf("%v\n%s", err, &g.yaml)
			}
			if err != nil {
				return err.Error()
			}
			return stdout
		}
		want := run("("+match+") ?? false", flow.Options{Workers: 1, Sift: flow.SiftNever})
		for _, join := range []physical.Join{physical.JoinAuto, physical.JoinHash, physical.JoinMerge} {
			options := flow.Options{Workers: pick(g, 1, 3), Memory: pick[int64](g, 1<<20, 256<<20), Join: join, Sift: flow.SiftAlways}
			if got := run(match, options); got != want {
				t.Fatalf("with %+v got\n%.500s\nwant\n%.500s\nfrom\n%s", options, got, want, &g.yaml)
			}
		}
	})
}
