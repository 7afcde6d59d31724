package typecheck

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"mrspec/internal/base/diag"
)

// syntax is a parsed expression. expr places a node at one of its tokens; extents has all of them.
type syntax struct {
	text    Text
	offsets []int // of each character in bytes, and of the end
	tokens  []lexer.Token
	closers map[int]int // by opening bracket
	root    ast.Node
	extents map[ast.Node]extent
}

// extent is a node's first and last token, without parentheses around it.
type extent struct{ first, last int }

func (s *syntax) source(e extent) string {
	return s.text.Source[s.offsets[s.tokens[e.first].From]:s.offsets[s.tokens[e.last].To]]
}

func (s *syntax) pos(e extent) diag.Pos {
	from := s.tokens[e.first].From
	return s.text.Pos(from, s.tokens[e.last].To-from)
}

// ownPos returns the place of a node's operator or name.
func (s *syntax) ownPos(n ast.Node) diag.Pos {
	i := s.tokenAt(n.Location())
	return s.pos(extent{i, i})
}

func (s *syntax) tokenAt(place file.Location) int {
	i, _ := slices.BinarySearchFunc(s.tokens[:len(s.tokens)-1], place.From, func(t lexer.Token, from int) int { return t.From - from })
	return i
}

func (s *syntax) matchBrackets() {
	s.closers = map[int]int{}
	var open []int
	for i, token := range s.tokens {
		if token.Is(lexer.Bracket, "(", "[", "{") {
			open = append(open, i)
		} else if last := len(open) - 1; token.Is(lexer.Bracket) && last >= 0 {
			s.closers[open[last]], open = i, open[:last]
		}
	}
}

// enclosed widens e by the parentheses or braces that stand right around it.
func (s *syntax) enclosed(e extent) extent {
	for e.first > 0 && s.tokens[e.first-1].Is(lexer.Bracket, "(", "{") && s.closers[e.first-1] == e.last+1 {
		e = extent{e.first - 1, e.last + 1}
	}
	return e
}

// measure records the extents of n and its parts, and reports whether they are within maxDepth.
func (s *syntax) measure(n ast.Node, depth int) bool {
	if _, done := s.extents[n]; done || depth > maxDepth {
		return done
	}
	own := s.tokenAt(n.Location())
	e := extent{own, own}
	switch n.(type) {
	case *ast.ConditionalNode: // its place is not one of its tokens
		e = extent{len(s.tokens), 0}
	case *ast.CallNode, *ast.BuiltinNode:
		e.last = s.closers[own+1]
	case *ast.ArrayNode, *ast.MapNode, *ast.MemberNode, *ast.SliceNode:
		e.last = max(own, s.closers[own])
	case *ast.PointerNode:
		if s.tokens[own+1].Is(lexer.Identifier) {
			e.last++
		}
	}
	for _, part := range parts(n) {
		if !s.measure(part, depth+1) {
			return false
		}
		outer := s.extents[part]
		if own < outer.first || own > outer.last { // else, as in x not in list, parentheses are around n too
			outer = s.enclosed(outer)
		}
		e = extent{min(e.first, outer.first), max(e.last, outer.last)}
	}
	if startsWithKeyword(n) {
		e.first--
	}
	s.extents[n] = e
	return true
}

func startsWithKeyword(n ast.Node) bool {
	conditional, isConditional := n.(*ast.ConditionalNode)
	_, isLet := n.(*ast.VariableDeclaratorNode)
	return isLet || isConditional && !conditional.Ternary
}

// parts lists the nodes right below n. ast.Walk would visit the shared middle of a < b < c twice at each level.
func parts(n ast.Node) []ast.Node {
	switch n := n.(type) {
	case *ast.UnaryNode:
		return []ast.Node{n.Node}
	case *ast.BinaryNode:
		return []ast.Node{n.Left, n.Right}
	case *ast.ChainNode:
		return []ast.Node{n.Node}
	case *ast.MemberNode:
		return []ast.Node{n.Node, n.Property}
	case *ast.SliceNode:
		return slices.DeleteFunc([]ast.Node{n.Node, n.From, n.To}, func(part ast.Node) bool { return part == nil })
	case *ast.CallNode:
		return append([]ast.Node{n.Callee}, n.Arguments...)
	case *ast.BuiltinNode:
		return n.Arguments
	case *ast.PredicateNode:
		return []ast.Node{n.Node}
	case *ast.ConditionalNode:
		return []ast.Node{n.Cond, n.Exp1, n.Exp2}
	case *ast.VariableDeclaratorNode:
		return []ast.Node{n.Value, n.Expr}
	case *ast.SequenceNode:
		return n.Nodes
	case *ast.ArrayNode:
		return n.Nodes
	default:
		return nil
	}
}
