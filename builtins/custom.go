package builtins

import (
	"errors"
	"fmt"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/env"
	"mrspec/internal/expr/scalar"
)

// Custom is a function that a Go program adds to its jobs, through interpreter.CompileOptions.
// It hides a built-in of the same name, and a job's own function hides it.
//
// Its code must be safe to call on several goroutines, and give the same result for the same arguments:
// it is called in no fixed order, at compile time for constants, and perhaps more than once for a row.
// It never sees a null, since a null argument gives null. An error or a panic fails the row, unless try catches it.
type Custom env.Sealed

// ErrNull is returned by the code of a Func1, Func2 or Func3 to make its result null.
var ErrNull = errors.New("the result is null")

// Func1 returns a function of one argument.
func Func1[A, R Value](name string, f func(A) (R, error)) Custom {
	a := codecOf[A]()
	return eachRow(name, []column.Type{a.typ}, func(args []*column.Vector, row int) (R, error) {
		return f(a.get(args[0], row))
	})
}

// Func2 returns a function of two arguments.
func Func2[A, B, R Value](name string, f func(A, B) (R, error)) Custom {
	a, b := codecOf[A](), codecOf[B]()
	return eachRow(name, []column.Type{a.typ, b.typ}, func(args []*column.Vector, row int) (R, error) {
		return f(a.get(args[0], row), b.get(args[1], row))
	})
}

// Func3 returns a function of three arguments. For more, take a list.
func Func3[A, B, C, R Value](name string, f func(A, B, C) (R, error)) Custom {
	a, b, c := codecOf[A](), codecOf[B](), codecOf[C]()
	return eachRow(name, []column.Type{a.typ, b.typ, c.typ}, func(args []*column.Vector, row int) (R, error) {
		return f(a.get(args[0], row), b.get(args[1], row), c.get(args[2], row))
	})
}

// Batch returns a function of one argument whose code takes up to about 2,000 rows at a time, and sets out[i] for each in[i].
// If it fails, it is called again with fewer rows, to find those at fault.
func Batch[A, R Value](name string, f func(in []A, out []R) error) Custom {
	a, r := codecOf[A](), codecOf[R]()
	return define(name, []column.Type{a.typ}, r.typ, func(args []*column.Vector, rows []int32, out *column.Vector) error {
		in, results := make([]A, len(rows)), make([]R, len(rows))
		for i, row := range rows {
			in[i] = a.get(args[0], int(row))
		}
		err := f(in, results)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = r.put(out, results[i])
		}
		return err
	})
}

func eachRow[R Value](name string, params []column.Type, f func(args []*column.Vector, row int) (R, error)) Custom {
	r := codecOf[R]()
	return define(name, params, r.typ, func(args []*column.Vector, rows []int32, out *column.Vector) error {
		for _, row := range rows {
			result, err := f(args, int(row))
			if err == nil {
				err = r.put(out, result)
			}
			if errors.Is(err, ErrNull) {
				out.AppendNull()
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

func define(name string, params []column.Type, result column.Type, compute scalar.Compute) Custom {
	types := make([]string, len(params))
	for i, t := range params {
		types[i] = t.String()
	}
	guarded := func(args []*column.Vector, rows []int32, out *column.Vector) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the Go function panicked: %v", cause)
			}
		}()
		return compute(args, rows, out)
	}
	f := scalar.Custom(name, name+"("+strings.Join(types, ", ")+")", params, result, guarded)
	return Custom(env.Seal(env.Function{Function: f.Manual(), Scalar: f}))
}
