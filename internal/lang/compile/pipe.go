package compile

import (
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/secret"
	"mrspec/internal/expr/cell"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// pipe sends the rows through a program, and leaves r with what that prints.
func (c *compiler) pipe(r *rows, step *job.Step) {
	spec := step.Pipe
	op := &plan.Pipe{
		Run: collect(spec.Run, c.fillWord), Pos: spec.Pos, JSON: spec.JSON, Fields: c.pipeFields(spec),
		Reduces: len(r.key) > 0 || step.Reduce != nil, Allowed: c.options.AllowCommands,
	}
	hide := secret.Hide(c.paramTexts())
	for i, word := range op.Run {
		if hide(word) != word {
			word = spec.Run[i].Text
		}
		op.Shown = append(op.Shown, word)
	}
	var err error
	op.Dir, err = filepath.Abs(spec.Dir) // executors have another working directory
	c.record(spec.Pos, err)
	for _, v := range spec.Env {
		if strings.Contains(v.Name.Text, "=") {
			c.mistakes.Addf(v.Name.Pos, `a variable's name cannot hold "="; write NAME: value`)
		}
		op.Env = append(op.Env, v.Name.Text+"="+c.fillWord(v.Value))
	}
	sent := visible(r.fields)
	if op.JSON {
		sent = c.withoutRepeats(sent, spec.Pos, "use reduce's select to keep one, or to give them different names")
	}
	op.Sent = columnsOf(c.compute(r, "select", sent))
	if op.Reduces {
		op.Single = len(r.key) == 0
		c.keepKeysWhole(r)
	} else if paths := r.find(reference{name: "_path"}); len(paths) == 1 && paths[0].hidden {
		op.File = columnsOf(paths)
	}
	r.lose(r.fields, "is gone after pipe, which leaves only its own fields")
	r.node = c.node("pipe", op, op.Columns(), r.node)
	// An output's parts go by the key. As in Hadoop, that is what the program prints first.
	r.key, r.fields, r.open = op.Columns()[:min(len(r.key), len(op.Fields))], collect(op.Columns(), fieldOf), false
}

// keepKeysWhole sees to it that no task gets only some of a key's rows.
func (c *compiler) keepKeysWhole(r *rows) {
	node := r.node
	for node.Step == c.step && len(node.Inputs) == 1 && node.Op.Traits().RowByRow {
		node = node.Inputs[0]
	}
	sort, sorts := node.Op.(*plan.Sort)
	_, aggregates := node.Op.(*plan.Aggregate)
	switch own := node.Step == c.step; {
	case own && aggregates:
	case own && sorts:
		sort.WholeKeys = true
	default:
		c.apply(r, "key", &plan.Sort{Key: r.key, WholeKeys: true})
	}
}

func (c *compiler) pipeFields(spec *job.Pipe) []plan.Field {
	if spec.Fields == nil {
		return []plan.Field{c.newField(plan.Field{Column: plan.Column{Name: "line", Type: column.StringType}})}
	}
	return collect(spec.Fields, func(f plan.Field) plan.Field {
		for _, key := range f.Keys {
			if !slices.Contains([]string{"type", "format", "zone"}, key) && (key != "at" && key != "optional" || !spec.JSON) {
				c.mistakes.Addf(f.Pos, "a pipe's field takes type, format and zone, and with format: jsonl also at and optional, but not %s", diag.Quote(key))
			}
		}
		f = c.newField(f)
		c.record(f.Pos, checkPipeField(f))
		return f
	})
}

// fillWord replaces each ${name} that is a param's. Any other is left for a shell.
func (c *compiler) fillWord(word job.Name) string {
	return placeholder().ReplaceAllStringFunc(word.Text, func(written string) string {
		if c.params[placeholder().FindStringSubmatch(written)[1]] == nil {
			return written
		}
		if name := written[2 : len(written)-1]; c.params[name] != nil && c.params[name].Kind == plan.Literal {
			return c.paramText(name) // which, unlike a path, may be empty or a list
		}
		filled, _ := c.fillPath(plan.Path{Text: written, Pos: word.Pos}, verbatim)
		return filled.Text
	})
}

func checkPipeField(f plan.Field) error {
	_, err := cell.NewParser(f.Column.Type, cell.Options{Format: f.Format, Zone: f.Zone})
	if err == nil && f.At != "" {
		_, err = jsonscan.ParsePath(f.At)
	}
	return err
}
