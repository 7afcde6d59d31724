package typecheck

import (
	"errors"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"mrspec/internal/base/diag"
)

// parse returns nil if it has reported a mistake. isOwn tells the functions that are not built in.
func parse(text Text, isOwn func(string) bool, mistakes *diag.List) *syntax {
	s := &syntax{text: text, extents: map[ast.Node]extent{}}
	for offset := range text.Source {
		s.offsets = append(s.offsets, offset)
	}
	s.offsets = append(s.offsets, len(text.Source))
	if place, message := s.read(isOwn); message != "" {
		from := min(place.From, len(s.offsets)-1)
		mistakes.Addf(text.Pos(from, max(place.To-from, 1)), "%s", diag.Escape(message))
		return nil
	}
	return s
}

// read fills s, or says where and why it cannot.
func (s *syntax) read(isOwn func(string) bool) (file.Location, string) {
	var err error
	s.tokens, err = lexer.Lex(file.NewSource(s.text.Source))
	if err != nil {
		return s.explain(err)
	}
	if place, found := s.findLineComment(); found {
		return place, "// would start a comment; to divide ints, write div(a, b)"
	}
	if len(s.tokens) == 1 {
		return file.Location{}, "the expression is empty"
	}
	// Overriding expr's other functions with a predicate makes them parse as ordinary calls.
	config := &conf.Config{MaxNodes: maxParts, Functions: conf.FunctionsTable{"count": nil, "sum": nil}}
	for i, token := range s.tokens[:len(s.tokens)-1] {
		if token.Is(lexer.Identifier) && s.tokens[i+1].Is(lexer.Bracket, "(") && isOwn(token.Value) {
			config.Functions[token.Value] = nil
		}
	}
	tree, err := parser.ParseWithConfig(s.text.Source, config)
	if err != nil {
		return s.explain(err)
	}
	s.root = tree.Node
	s.matchBrackets()
	if !s.measure(s.root, 1) {
		return file.Location{}, tooDeep
	}
	return file.Location{}, ""
}

const (
	tooDeep       = "the expression nests more than 1000 deep; cut it up with let, or write x in [a, b, …] for a chain of ||"
	mixedCoalesce = "?? beside another operator needs parentheses, as in (a ?? 0) + b or a ?? (0 + b)"
)

// findLineComment looks between the tokens, where the lexer has dropped it.
func (s *syntax) findLineComment() (file.Location, bool) {
	end := 0
	for _, token := range s.tokens {
		next := token.From
		if token.Kind == lexer.EOF {
			next = len(s.offsets) - 1
		}
		for i := end; i+1 < next; i++ {
			if strings.HasPrefix(s.text.Source[s.offsets[i]:], "//") {
				return file.Location{From: i, To: i + 2}, true
			}
		}
		end = token.To
	}
	return file.Location{}, false
}

// explain rewords an error of expr's lexer or parser.
func (s *syntax) explain(err error) (file.Location, string) {
	var e *file.Error
	if !errors.As(err, &e) {
		return file.Location{}, err.Error()
	}
	message := diag.Shorten(e.Message)
	switch has := func(part string) bool { return strings.Contains(e.Message, part) }; {
	case has("unexpected token EOF"), has("unexpected end"):
		message = "the expression ends too early"
	case has("unexpected token"):
		message = s.unexpected(e.Location)
	case has("coalesce expressions"):
		message = mixedCoalesce
	case has("maximum allowed nodes"):
		message = "the expression has more than 100000 parts; put long lists of values in an input and use lookup"
	case has("maximum allowed nesting"):
		message = tooDeep
	case has("integer literal") && has("out of range"):
		message = "this number does not fit an int; add .0 to make it a decimal"
	case has("invalid char escape"):
		message = "unknown escape in a string; double the backslash, or put the string in `backquotes`"
	case has("literal not terminated"):
		message = "this string lacks its closing quote"
	}
	return e.Location, message
}

func (s *syntax) unexpected(place file.Location) string {
	i := s.tokenAt(place)
	token := s.tokens[i]
	message := "unexpected " + diag.Quote(s.source(extent{i, i}))
	word := strings.ToLower(token.Value)
	switch habit := s.habitAt(i); {
	case habit != "":
		return message + "; write " + habit
	case token.Kind == lexer.String:
		return message + "; an operator or a comma may be missing before it"
	case word == "=":
		return message + "; compare with =="
	case word == ">" && i > 0 && s.tokens[i-1].Value == "<":
		return message + "; write != for not equal"
	case word == "&":
		return message + "; write && for and"
	case word == "#":
		return message + "; # stands for an element only inside filter, map, any, all and none"
	case token.Kind == lexer.Operator && word == token.Value && slices.Contains(keywords, word):
		return message + `; if it is a column, write $env["` + word + `"]`
	case token.Kind != lexer.Identifier:
		return message
	case sqlWords[word] != "":
		return message + "; write " + sqlWords[word]
	default:
		return message + `; a column whose name has spaces is written $env["unit price"], and text needs quotes`
	}
}

// habitAt says what to write if the token at i belongs to a form from SQL, a spreadsheet or a shell.
func (s *syntax) habitAt(i int) string {
	word := func(at int) string {
		if at < 0 || at >= len(s.tokens) || s.tokens[at].Kind == lexer.String {
			return ""
		}
		return strings.ToLower(s.tokens[at].Value)
	}
	call := "" // the word before the innermost open parenthesis
	for at, depth := i-1, 0; at >= 0; at-- {
		if word(at) == ")" {
			depth++
		} else if word(at) == "(" {
			depth--
			if depth < 0 {
				call = word(at - 1)
				break
			}
		}
	}
	switch here, before := word(i), word(i-1); {
	case here == "{" && before == "$":
		return "params.name, as ${name} is only for paths"
	case here == "," && call == "in":
		return "x in [a, b]"
	case here == "," && call == "if":
		return "condition ? a : b"
	case here == "as" && call == "cast":
		return "int(x), float(x), decimal(x, scale), date(x) or string(x)"
	case here == "*" && before == "(" && call == "count":
		return "count()"
	case before == "distinct" && call == "count":
		return "countDistinct(x)"
	case word(i+1) == "(" && slices.Contains([]string{"contains", "matches", "startswith", "endswith"}, here):
		return "s " + s.tokens[i].Value + ` "text"`
	}
	return ""
}

var keywords = []string{"in", "or", "and", "not", "matches", "contains", "let", "if", "else"}

var sqlWords = map[string]string{
	"and": "and in lower case, or &&", "or": "or in lower case, or ||", "in": "x in [a, b]", "is": "x == nil or x != nil",
	"like": `x contains "text" or x matches "pattern"`, "between": "low <= x <= high", "when": "condition ? a : b",
}
