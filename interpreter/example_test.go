package interpreter_test

import (
	"context"
	"fmt"
	"log"

	"mrspec/interpreter"
	"mrspec/spec"
)

func Example() {
	ctx := context.Background()
	job, err := spec.Load("../examples/word-count.yaml")
	if err != nil {
		log.Fatal(err)
	}
	program, err := interpreter.Compile(ctx, job, interpreter.CompileOptions{Params: map[string]string{"least": "3"}})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := program.Run(ctx, interpreter.RunOptions{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// word,n
	// the,7
	// river,3
	// sea,3
	// tea,3
}

func ExampleTest() {
	job, err := spec.Load("../examples/word-count.yaml")
	if err != nil {
		log.Fatal(err)
	}
	results, err := interpreter.Test(context.Background(), job)
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Println(result.Name, result.Failure == "")
	}
	// Output:
	// ignores case and punctuation true
	// leaves out rare words true
}

func ExampleProgram_Explain() {
	job, err := spec.Parse("job.yaml", []byte(`
version: 1
inputs: {sales: {rows: [{shop: a, qty: 2}]}}
steps: {total: {reduce: {aggregate: {qty: sum(qty)}}}}
`))
	if err != nil {
		log.Fatal(err)
	}
	program, err := interpreter.Compile(context.Background(), job, interpreter.CompileOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(program.Explain())
	// Output:
	// input sales
	//   rows          1, written in the job
	//   columns       qty int
	//   not read      shop string
	//
	// step total, from sales
	//   aggregate     sum(qty)
	//                 └ combined in the map
	//   columns       qty int
	//
	// output total, from total
	//   path          standard output
	//
	// pipelines
	//   #1            rows of sales
	//   #2            total.aggregate of #1 (combined) → output total
}
