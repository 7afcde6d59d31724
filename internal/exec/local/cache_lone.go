package local

// Merging a state costs as much as folding a row, so states that hardly combine are no quicker to load than plain text
// is to read.
const (
	loneStateBytes = 128      // what each such state costs of the allowance, beyond its size
	smallInput     = 32 << 20 // up to this size, the time is too short to matter
)

// loneStates tells which states of a file are lone: those past one for every two rows.
// It holds, for each stream of an aggregate, the rows that no state stands for yet.
type loneStates []int

func (l loneStates) addRows(rows int) {
	for stream := range l {
		l[stream] += rows
	}
}

// among returns how many of a stream's next states are lone.
func (l loneStates) among(stream, states int) int {
	combined := min(states, l[stream]/2)
	l[stream] -= 2 * combined
	return states - combined
}
