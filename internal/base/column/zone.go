package column

import "time"

// In returns t with its timestamps, if it has any, shown in zone. Types compare with ==, so equal zones
// must be one pointer, as those of cell.Zone are.
func (t Type) In(zone *time.Location) Type {
	if t.Kind != Timestamp && t.leaf != Timestamp {
		return t
	}
	t.zone = zone
	if zone == time.UTC {
		t.zone = nil
	}
	return t
}

// Zone returns the zone in which the timestamps of t print, and in which text without an offset is read as one.
func (t Type) Zone() *time.Location {
	if t.zone == nil {
		return time.UTC
	}
	return t.zone
}

// Wall returns what the calendar and clock of zone show at a timestamp, in microseconds as if that zone were UTC.
func Wall(micros int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return micros
	}
	_, offset := time.UnixMicro(micros).In(zone).Zone()
	return micros + int64(offset)*MicrosPerSecond
}
