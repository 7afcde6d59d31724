package reference

import (
	"math/big"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

// writeParquet varies what writers vary: row groups, pages, encodings, compression and the width of decimals.
func (g *generator) writeParquet(columns []column, rows []row, _ bool) string {
	group := parquet.Group{}
	for _, c := range columns {
		group[c.name] = g.parquetNode(c, rows)
	}
	schema := parquet.NewSchema("rows", group)
	var file strings.Builder
	writer := parquet.NewWriter(&file, schema,
		parquet.MaxRowsPerRowGroup(int64(1+len(rows)/pick(g, 1, 3, 10))),
		parquet.PageBufferSize(pick(g, 64, 1<<10, 64<<10)),
		parquet.DataPageVersion(pick(g, 1, 2)),
		parquet.Compression(pick[compress.Codec](g, &parquet.Uncompressed, &parquet.Snappy)))
	for i, r := range rows {
		r["_line"] = ofInt(i + 1)
		var cells parquet.Row
		for place, f := range schema.Fields() {
			cells = append(cells, parquetCell(f, r[f.Name()], place))
		}
		if _, err := writer.WriteRows([]parquet.Row{cells}); err != nil {
			panic(err)
		}
	}
	if err := writer.Close(); err != nil {
		panic(err)
	}
	return file.String()
}

const wideDecimalBytes = 16

func (g *generator) parquetNode(c column, rows []row) parquet.Node {
	var node parquet.Node
	switch c.typ {
	case boolType:
		node = parquet.Leaf(parquet.BooleanType)
	case intType:
		node = parquet.Int(64)
	case floatType:
		node = parquet.Leaf(parquet.DoubleType)
	case moneyType:
		node = pick(g, parquet.Decimal(2, 18, parquet.Int64Type), parquet.Decimal(2, 38, parquet.FixedLenByteArrayType(wideDecimalBytes)))
	case dateType:
		node = parquet.Date()
	case momentType:
		node = parquet.Timestamp(parquet.Microsecond)
	default:
		node = parquet.String()
	}
	if c.typ != boolType && g.chance(60) {
		node = parquet.Encoded(node, &parquet.RLEDictionary)
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r[c.name] == nil }) || g.chance(50) {
		return parquet.Optional(node)
	}
	return node
}

func parquetCell(node parquet.Node, v value, place int) parquet.Value {
	if v == nil {
		return parquet.NullValue().Level(0, 0, place)
	}
	definition := 0
	if node.Optional() {
		definition = 1
	}
	return parquetValue(node.Type(), v).Level(0, definition, place)
}

func parquetValue(t parquet.Type, v value) parquet.Value {
	if t.Kind() == parquet.ByteArray {
		return parquet.ByteArrayValue([]byte(v.text))
	}
	whole := v.number.Num()
	if strings.HasPrefix(t.String(), "DECIMAL") {
		whole = multiply(v.number, big.NewRat(100, 1)).Num()
	}
	switch t.Kind() {
	case parquet.Boolean:
		return parquet.BooleanValue(isTrue(v))
	case parquet.Double:
		return parquet.DoubleValue(toFloat(v.number))
	case parquet.Int32:
		return parquet.Int32Value(int32(whole.Int64()))
	case parquet.Int64:
		return parquet.Int64Value(whole.Int64())
	default:
		twosComplement := new(big.Int).Mod(whole, new(big.Int).Lsh(big.NewInt(1), 8*wideDecimalBytes))
		return parquet.FixedLenByteArrayValue(twosComplement.FillBytes(make([]byte, wideDecimalBytes)))
	}
}
