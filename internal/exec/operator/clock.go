package operator

import (
	"sync/atomic"
	"time"

	"mrspec/internal/base/column"
)

// A clock adds up the nanoseconds that all tasks spend in one operation. It is read once a batch, not once a row.

// Time runs a clock until stop is called.
func Time(clock *atomic.Int64) (stop func()) {
	start := time.Now()
	return func() { clock.Add(int64(time.Since(start))) }
}

// Timed runs a clock during each call of emit.
func Timed(clock *atomic.Int64, emit column.Emit) column.Emit {
	return func(b *column.Batch) error {
		defer Time(clock)()
		return emit(b)
	}
}

// Untimed pauses a running clock during each call of emit, which is the work of later operations.
func Untimed(clock *atomic.Int64, emit column.Emit) column.Emit {
	return func(b *column.Batch) error {
		start := time.Now()
		err := emit(b)
		clock.Add(-int64(time.Since(start)))
		return err
	}
}

// TimedMapper runs a clock during all the work of a mapper.
func TimedMapper(clock *atomic.Int64, m Mapper) Mapper { return timedMapper{clock, m} }

type timedMapper struct {
	clock  *atomic.Int64
	mapper Mapper
}

func (m timedMapper) Add(b *column.Batch) error {
	defer Time(m.clock)()
	return m.mapper.Add(b)
}

func (m timedMapper) EndTask() error {
	defer Time(m.clock)()
	return m.mapper.EndTask()
}

func (m timedMapper) Finish() error {
	defer Time(m.clock)()
	return m.mapper.Finish()
}
