package database

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// statement is SQL with numbered placeholders, and a vector of one row for each.
type statement struct {
	sql  string
	args []*column.Vector
}

// bind returns the placeholder for a row of values. Both databases take $1, if the numbers first appear in order.
func (s *statement) bind(values *column.Vector, row int) string {
	arg := column.NewVector(values.Type)
	arg.AppendRow(values, row)
	s.args = append(s.args, arg)
	return "$" + strconv.Itoa(len(s.args))
}

// bindParam gives a list a placeholder for each element, for use in "in (:towns)".
func (s *statement) bindParam(value *column.Vector) string {
	if value.Type.Kind != column.List {
		return s.bind(value, 0)
	}
	var placeholders []string
	for i := value.Spans[0].Start; i < value.Spans[0].End; i++ {
		placeholders = append(placeholders, s.bind(value.Elems, int(i)))
	}
	if len(placeholders) == 0 {
		null := column.NewVector(value.Type.Elem())
		null.AppendNull()
		return "select " + s.bind(null, 0) + " where 1 = 0"
	}
	return strings.Join(placeholders, ", ")
}

// token is a word, a :param, a quoted text, a comment or any other character of a query.
type token struct {
	text  string
	depth int // in brackets
}

func (t token) isBlank() bool {
	return strings.TrimSpace(t.text) == "" || strings.HasPrefix(t.text, "--") || strings.HasPrefix(t.text, "/*")
}

func (t token) param() (string, bool) {
	name, found := strings.CutPrefix(t.text, ":")
	return name, found && name != "" && name != ":"
}

func (t token) isKeyword(words ...string) bool {
	return t.depth == 0 && slices.Contains(words, strings.ToLower(t.text))
}

// tokens cuts a query up, and drops a final semicolon. That is enough to find its params and its order by
// without a connection, for which neither driver has a function.
func tokens(db *plan.Database) ([]token, error) {
	var all []token
	postgres, depth, ended := IsPostgres(db.Address.Text), 0, false
	for at := 0; at < len(db.Query); {
		size := tokenSize(db.Query, at, postgres)
		if size < 0 {
			return nil, fmt.Errorf("the query never closes the quote or comment that starts at %s", diag.Quote(db.Query[at:]))
		}
		t := token{db.Query[at : at+size], depth}
		at += size
		switch first := t.text[0]; {
		case first == ';':
			ended = true
			continue
		case ended && !t.isBlank():
			return nil, errors.New("a query is one statement, and this goes on after a semicolon")
		case first == '(':
			depth++
		case first == ')':
			depth--
		case first == '$' && !strings.HasSuffix(t.text[1:], "$"), !postgres && (first == '?' || first == '@'):
			return nil, errors.New("a query names a param with a colon, as in :day")
		}
		all = append(all, t)
	}
	if depth != 0 || slices.ContainsFunc(all, func(t token) bool { return t.depth < 0 }) {
		return nil, errors.New("the brackets of the query do not pair up")
	}
	return all, nil
}

// tokenSize returns the length of the token at a place, or -1 if it has no end.
func tokenSize(query string, at int, postgres bool) int {
	rest := query[at:]
	switch first := rest[0]; {
	case strings.HasPrefix(rest, "--"):
		return through(rest+"\n", 0, "\n") - 1
	case strings.HasPrefix(rest, "/*") && postgres:
		return nestedCommentSize(rest)
	case strings.HasPrefix(rest, "/*"):
		return through(rest, 2, "*/")
	case first == '\'' || first == '"' || first == '`' && !postgres: // a doubled quote just starts another token
		return through(rest, 1, rest[:1])
	case first == '[' && !postgres:
		return through(rest, 1, "]")
	case postgres && (strings.HasPrefix(rest, "e'") || strings.HasPrefix(rest, "E'")):
		return escapedTextSize(rest)
	case first == '$':
		size := 1 + wordSize(rest[1:], "")
		if postgres && strings.HasPrefix(rest[size:], "$") { // $tag$ … $tag$
			return through(rest, size+1, rest[:size+1])
		}
		return size
	case strings.HasPrefix(rest, "::"):
		return 2
	case first == ':' && postgres && isSlice(query[:at], rest[1:]):
		return 1
	case first == ':':
		return 1 + wordSize(rest[1:], "")
	}
	return max(wordSize(rest, "$"), 1)
}

// isSlice reports whether the colon between two texts is that of tags[1:n] or tags[:2].
func isSlice(before, after string) bool {
	return before != "" && wordSize(before[len(before)-1:], ")]") > 0 || after != "" && '0' <= after[0] && after[0] <= '9'
}

func through(text string, from int, end string) int {
	i := strings.Index(text[from:], end)
	if i < 0 {
		return -1
	}
	return from + i + len(end)
}

func wordSize(text, also string) int {
	isWord := func(r rune) bool {
		return r == '_' || r >= 0x80 || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || strings.ContainsRune(also, r)
	}
	return len(text) - len(strings.TrimLeftFunc(text, isWord))
}

func nestedCommentSize(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			depth, i = depth-1, i+1
		}
		if depth == 0 {
			return i + 1
		}
	}
	return -1
}

// escapedTextSize measures E'it\'s'.
func escapedTextSize(text string) int {
	for i := 2; i < len(text); i++ {
		if text[i] == '\\' || strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == '\'' {
			return i + 1
		}
	}
	return -1
}

// Params returns the names of the params in a query, each once, or what is wrong with its spelling.
func Params(db *plan.Database) ([]string, error) {
	all, err := tokens(db)
	var found []string
	for _, t := range all {
		if name, isParam := t.param(); isParam && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found, err
}

// written is a user's query with its params bound.
type written struct {
	statement
	// orderEnd is where in the SQL its own order by ends, or 0 if it has none.
	orderEnd int
	withTies bool // further terms of the order would change which rows it gives
}

func bindQuery(db *plan.Database) (written, error) {
	all, err := tokens(db)
	var q written
	placeholders, inOrder, previous := map[string]string{}, false, token{}
	afterOrder := []string{"limit"}
	if IsPostgres(db.Address.Text) { // in SQLite, a column may have these names
		afterOrder = append(afterOrder, "offset", "fetch", "for")
	}
	for _, t := range all {
		text := t.text
		if name, isParam := t.param(); isParam {
			if placeholders[name] == "" {
				i := slices.IndexFunc(db.Params, func(p plan.Binding) bool { return p.Name == name })
				placeholders[name] = q.bindParam(db.Params[i].Value)
			}
			text = placeholders[name]
		}
		q.sql += text
		if t.isBlank() {
			continue
		}
		endsOrder := t.isKeyword(afterOrder...) && previous.text != "."
		inOrder, previous = previous.isKeyword("order") && t.isKeyword("by") || inOrder && !endsOrder, t
		if inOrder {
			q.orderEnd = len(q.sql)
		}
		q.withTies = q.withTies || q.orderEnd > 0 && !inOrder && t.isKeyword("ties")
	}
	return q, err
}
