package jsonscan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestParsePath(t *testing.T) {
	for text, want := range map[string]string{
		"user.id": "user.id", "$.a[2].b": "a[2].b", "$": "$", "[0][1]": "[0][1]", `a.["b.c"]`: `a["b.c"]`,
		`["\u5f20"]`: "张", "unit price": "unit price", "$ref": `["$ref"]`, `[""]`: `[""]`, `["a\"]"].b`: `["a\"]"].b`,
		"": "", "a.": "", "a..b": "", "a[": "", "a[-1]": "", "a[*]": "", "a.*": "", `["a"`: "", `["a]`: "", "a]": "", "[0]b": "", "['a']": "",
	} {
		path, err := ParsePath(text)
		if (err != nil) != (want == "") || err == nil && path.String() != want {
			t.Errorf("%s gives %s, %v; want %s", text, path, err, want)
		}
	}
}

func TestAt(t *testing.T) {
	const doc = ` {"a": {"b": [1, {"c": "x\ty"}, null]}, "e": ""} `
	for text, want := range map[string]string{
		"a.b[0]": "1", "a.b[1].c": "x\ty", "a.b": `[1,{"c":"x\ty"},null]`, "e": "", "a.b[2]": "none", "a.b[3]": "none", "e.f": "none", "[0]": "none",
	} {
		path, _ := ParsePath(text)
		got, found, err := At([]byte(doc), path)
		if err != nil || found != (want != "none") || found && string(got) != want {
			t.Errorf("%s gives %q, %v, %v; want %q", text, got, found, err, want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	for depth, valid := range map[int]bool{MaxDepth: true, MaxDepth + 1: false} {
		doc := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		if _, _, err := At([]byte(doc), slices.Repeat(Path{{InArray: true}}, depth+1)); (err == nil) != valid {
			t.Errorf("depth %d: %v", depth, err)
		}
	}
}

// FuzzScan has one scanner read two lines of a buffer in turn, so that its guesses and its look past the end come into play.
func FuzzScan(f *testing.F) {
	seeds := []string{
		`{"a":1,"b":{"a":[true,"x\u00e9\n",{}]},"a long key that no guess can hold":null}`, `{"a": -0.5e+3, "b": {"a": [ 1 , 2 ]}}`,
		`{"\u0061":"\ud83d\ude00"}`, `{"a":`, `1}`, `[1,]`, `{"a":01}`, `{"a":1,}`, `"\x"`, `{"a":1.}`, "\"\t\"", `{"a":tru}`, ``, `{"a":1} 2`,
	}
	for _, first := range seeds {
		for _, second := range seeds {
			f.Add(first, second)
		}
	}
	paths := []Path{{{Key: "a"}}, {{Key: "b"}, {Key: "a"}}, {{Key: "b"}, {Key: "a"}, {Index: 1, InArray: true}}, {{InArray: true}}, {}}
	f.Fuzz(func(t *testing.T, first, second string) {
		data := []byte(first + "\n" + second + "\n" + first + strings.Repeat(" ", windowBytes))
		if !utf8.Valid(data) || len(data) > MaxDepth {
			t.Skip()
		}
		scanner, start := NewScanner(paths), 0
		for _, doc := range []string{first, second, first} {
			_, err := scanner.Scan(data, start, start+len(doc))
			start += len(doc) + 1
			if err != nil && strings.Contains(err.Error(), "twice") {
				continue
			}
			if (err == nil) != json.Valid([]byte(doc)) {
				t.Fatalf("%q: %v", doc, err)
			}
			for i := 0; err == nil && i < len(paths); i++ {
				compare(t, scanner.Value(i), data, follow(decode(t, []byte(doc)), paths[i]))
			}
		}
	})
}

func decode(t *testing.T, text []byte) (tree any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return tree
}

func follow(tree any, path Path) any {
	for _, step := range path {
		object, _ := tree.(map[string]any)
		array, _ := tree.([]any)
		tree = nil
		if !step.InArray {
			tree = object[step.Key]
		} else if step.Index < len(array) {
			tree = array[step.Index]
		}
	}
	return tree
}

func compare(t *testing.T, v Value, data []byte, want any) {
	text, err := v.AppendText(nil, data)
	var got any
	switch {
	case err != nil && strings.ContainsRune(fmt.Sprint(want), utf8.RuneError): // encoding/json replaces a lone surrogate
		return
	case v.Kind == String:
		got = string(text)
	case v.Kind != Null:
		got = decode(t, text)
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("in %q: got %#v, %v; want %#v", data, got, err, want)
	}
	if array, ok := want.([]any); ok {
		elements := v.AppendElements(nil, data)
		if len(elements) != len(array) {
			t.Fatalf("%s has %d elements", text, len(elements))
		}
		for i, element := range elements {
			compare(t, element, data, array[i])
		}
	}
}
