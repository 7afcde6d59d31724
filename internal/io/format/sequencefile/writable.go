package sequencefile

import (
	"encoding/binary"
	"math"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/typed"
)

// writable is a class of keys or values.
type writable struct {
	class string
	typ   column.Type
	size  int // of every value, or -1
	// append reports whether stored is one value of the class. It is nil if the class is not known.
	append func(out *typed.Values, stored []byte) bool
}

func writableOf(class string) writable {
	switch strings.TrimPrefix(class, "org.apache.hadoop.io.") {
	case "Text":
		return writable{class, column.StringType, -1, appendText}
	case "BytesWritable":
		return writable{class, column.StringType, -1, appendBytes}
	case "NullWritable":
		return writable{class, column.NullType, 0, func(out *typed.Values, _ []byte) bool { out.AppendNull(); return true }}
	case "BooleanWritable":
		return writable{class, column.BoolType, 1, func(out *typed.Values, stored []byte) bool { return stored[0] <= 1 && appendInt(out, stored) }}
	case "ByteWritable":
		return writable{class, column.IntType, 1, appendInt}
	case "ShortWritable":
		return writable{class, column.IntType, 2, appendInt}
	case "IntWritable":
		return writable{class, column.IntType, 4, appendInt}
	case "LongWritable":
		return writable{class, column.IntType, 8, appendInt}
	case "VIntWritable", "VLongWritable":
		return writable{class, column.IntType, -1, appendVarint}
	case "FloatWritable":
		return writable{class, column.FloatType, 4, appendFloat}
	case "DoubleWritable":
		return writable{class, column.FloatType, 8, appendFloat}
	default:
		return writable{class: class, typ: column.StringType}
	}
}

func (w writable) node(name string) *typed.Node {
	n := &typed.Node{Name: name, Type: w.typ}
	if w.typ == column.NullType {
		n.Type, n.Untyped = column.StringType, true
	}
	if w.append == nil {
		n.Unsupported = "of the Java class " + diag.Quote(w.class)
	}
	return n
}

// cutVarint returns a negative size if stored ends early.
func cutVarint(stored []byte) (n int64, size int) {
	n = readVarint(func() byte {
		size++
		if size > len(stored) {
			return 0
		}
		return stored[size-1]
	})
	if size > len(stored) {
		return 0, -1
	}
	return n, size
}

func appendText(out *typed.Values, stored []byte) bool {
	length, size := cutVarint(stored)
	if size < 0 || length != int64(len(stored)-size) {
		return false
	}
	out.AppendText(stored[size:])
	return true
}

func appendBytes(out *typed.Values, stored []byte) bool {
	if len(stored) < 4 || int(binary.BigEndian.Uint32(stored)) != len(stored)-4 {
		return false
	}
	out.AppendText(stored[4:])
	return true
}

func appendInt(out *typed.Values, stored []byte) bool {
	n := int64(int8(stored[0]))
	for _, c := range stored[1:] {
		n = n<<8 | int64(c)
	}
	out.AppendInt(n)
	return true
}

func appendVarint(out *typed.Values, stored []byte) bool {
	n, size := cutVarint(stored)
	out.AppendInt(n)
	return size == len(stored)
}

func appendFloat(out *typed.Values, stored []byte) bool {
	if len(stored) == 4 {
		out.AppendFloat(typed.Widened(math.Float32frombits(binary.BigEndian.Uint32(stored))))
	} else {
		out.AppendFloat(math.Float64frombits(binary.BigEndian.Uint64(stored)))
	}
	out.CheckFloats(out.Len() - 1)
	return true
}
