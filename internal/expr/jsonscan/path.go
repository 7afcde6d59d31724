// Package jsonscan picks values out of JSON text by their paths, in one validating pass and without building a tree.
package jsonscan

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// Step is one step of a path: into an array if InArray, else into an object.
type Step struct {
	Key     string
	Index   int
	InArray bool
}

// Path leads from a document to one of its values. The empty path is the document itself.
type Path []Step

// ParsePath reads a path such as user.id, items[2].name or ["a.b"]. An index counts from 0.
// A leading $, as JSONPath has it, stands for the document.
func ParsePath(text string) (Path, error) {
	rest := text
	if rest != "$" && !strings.HasPrefix(rest, "$.") && !strings.HasPrefix(rest, "$[") && !strings.HasPrefix(rest, "[") {
		rest = "$." + rest
	}
	var path Path
	for rest = strings.TrimPrefix(rest, "$"); rest != ""; {
		step, after, err := parseStep(rest)
		if err != nil {
			return nil, fmt.Errorf(`%s is not a JSON path: %w; paths look like user.id, items[0].name or ["a.b"]`, diag.Quote(text), err)
		}
		path, rest = append(path, step), after
	}
	return path, nil
}

// String spells p so that ParsePath reads it back.
func (p Path) String() string {
	if len(p) == 0 {
		return "$"
	}
	var text []byte
	for _, step := range p {
		switch {
		case step.InArray:
			text = fmt.Appendf(text, "[%d]", step.Index)
		case step.Key == "" || strings.ContainsAny(step.Key, ".[]$*"):
			text = append(column.AppendJSONString(append(text, '['), []byte(step.Key)), ']')
		default:
			text = append(append(text, '.'), step.Key...)
		}
	}
	return strings.TrimPrefix(string(text), ".")
}

func parseStep(text string) (step Step, rest string, err error) {
	switch {
	case strings.HasPrefix(text, ".["):
		return parseStep(text[1:])
	case text[0] == '.':
		end := strings.IndexAny(text[1:]+".", ".[]") + 1
		switch text[1:end] {
		case "":
			return step, "", errors.New("a key is missing")
		case "*":
			return step, "", errors.New("there are no wildcards")
		}
		return Step{Key: text[1:end]}, text[end:], nil
	case strings.HasPrefix(text, `["`):
		decoder := json.NewDecoder(strings.NewReader(text[1:]))
		err = decoder.Decode(&step.Key)
		rest, closed := strings.CutPrefix(text[1+decoder.InputOffset():], "]")
		if err != nil || !closed {
			return step, "", errors.New(`[" needs a key as JSON writes it, and then "]`)
		}
		return step, rest, nil
	case text[0] == '[':
		digits, rest, closed := strings.Cut(text[1:], "]")
		index, err := strconv.ParseUint(digits, 10, 31)
		if err != nil || !closed {
			return step, "", errors.New("brackets hold an index from 0, or a key in double quotes")
		}
		return Step{Index: int(index), InArray: true}, rest, nil
	default:
		return step, "", fmt.Errorf("expected . or [ before %s", diag.Quote(text))
	}
}
