// Package manual holds what the function reference says of a function.
package manual

// Function is one entry of the reference. A test evaluates Example and expects it to print as Result.
type Function struct {
	Name      string
	Kind      string // the section: "Text", "Aggregates", …
	Signature string
	Doc       string
	Example   string
	Result    string
}
