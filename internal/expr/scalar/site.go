package scalar

import (
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// site is one place at which a function is called, while its kernel is prepared.
type site struct {
	Bound
	function *Function
	locale   plan.Locale
	misuse   *Misuse
}

// refuse records the first misuse. It returns no kernel, for prepare to return.
func (s *site) refuse(arg int, format string, args ...any) kernel {
	if s.misuse == nil {
		s.misuse = &Misuse{arg, fmt.Sprintf(format, args...)}
	}
	return nil
}

func (s *site) convert(arg int, to column.Type) { s.Args[arg] = Convert(s.Args[arg], to) }

// unify widens the arguments from first on to one type, and returns it.
func (s *site) unify(first int) column.Type {
	for _, arg := range s.Args[first:] {
		if isTime(arg.Type) {
			for i := first; i < len(s.Args); i++ {
				s.readAsTime(i, arg.Type)
			}
			break
		}
	}
	common := column.NullType
	for i := first; i < len(s.Args); i++ {
		wider, ok := Unify(common, s.Args[i].Type)
		if !ok {
			s.refuse(i, "%s needs values of one type, but this is %s and an earlier one is %s",
				s.function.title(), withArticle(s.Args[i].Type), withArticle(common))
			return common
		}
		common = wider
	}
	for i := first; i < len(s.Args); i++ {
		s.convert(i, common)
	}
	return common
}

// literal returns an argument's value, if it is a literal other than null.
func (s *site) literal(arg int) (*column.Vector, bool) {
	e := s.Args[arg]
	return e.Value, e.IsValue()
}

// digits returns an argument that decides a decimal's scale, and so must be known before the run.
func (s *site) digits(arg, least int) int {
	value, ok := s.literal(arg)
	if !ok || value.Ints[0] < int64(least) || value.Ints[0] > column.ComputedDigits {
		s.refuse(arg, "the number of digits must be a constant from %d to %d", least, column.ComputedDigits)
		return 0
	}
	return int(value.Ints[0])
}

// setting gives what a row's pattern, zone, format or the like stands for. If it is bad, the row has failed.
type setting[T any] func(c *Call, row int) (T, bool)

// settingOf parses a string argument: now if it is a literal or left out, else whenever a row has a new one.
func settingOf[T any](s *site, arg int, otherwise string, parse func(string) (T, error)) setting[T] {
	text := otherwise
	if arg < len(s.Args) {
		value, ok := s.literal(arg)
		if !ok {
			s.Risk = AnyFailure
			return rowSetting(arg, parse)
		}
		text = string(value.Bytes(0))
	}
	parsed, err := parse(text)
	if err != nil {
		s.refuse(arg, "%s", diag.Escape(err.Error()))
	}
	return func(*Call, int) (T, bool) { return parsed, true }
}

func rowSetting[T any](arg int, parse func(string) (T, error)) setting[T] {
	const mostCached = 1024
	type outcome struct {
		parsed T
		err    error
	}
	cache := map[string]outcome{}
	return func(c *Call, row int) (T, bool) {
		text := c.Args[arg].Bytes(row)
		o, ok := cache[string(text)]
		if !ok {
			if len(cache) == mostCached {
				clear(cache)
			}
			o.parsed, o.err = parse(string(text))
			cache[string(text)] = o
		}
		if o.err != nil {
			c.fail(row, o.err)
		}
		return o.parsed, o.err == nil
	}
}

// oneOf returns a parser that takes only the given words.
func oneOf(what string, words ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if slices.Contains(words, text) {
			return text, nil
		}
		return "", fmt.Errorf("unknown %s %s%s", what, diag.Quote(text), diag.Suggest(text, words))
	}
}
