package internal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"testing"
)

// TestConditionsHideNoAssignment allows an if or a switch to start only by declaring its own variables.
func TestConditionsHideNoAssignment(t *testing.T) {
	files := token.NewFileSet()
	check := func(node ast.Node) bool {
		var start ast.Stmt
		switch statement := node.(type) {
		case *ast.IfStmt:
			start = statement.Init
		case *ast.SwitchStmt:
			start = statement.Init
		}
		if assignment, ok := start.(*ast.AssignStmt); start != nil && (!ok || assignment.Tok != token.DEFINE) {
			t.Errorf("%s: give this statement a line of its own", files.Position(start.Pos()))
		}
		return true
	}
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err == nil {
			ast.Inspect(file, check)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
