package column

// Mark says how a sorted row differs from the one before it.
type Mark = uint8

// The marks, from the least difference to the greatest. The shuffle computes with their values.
const (
	Tie Mark = iota
	NewOrder
	NewKey
)
