package spark

// Pid returns the process id of spark-submit.
func (s *Session) Pid() int { return s.process.Pid }
