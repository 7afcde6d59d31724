package cell

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

var monthLengths = [...]uint8{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func isDay(year, month, day uint32) bool {
	if year == 0 || month > 12 || day == 0 {
		return false
	}
	return day <= uint32(monthLengths[month]) || month == 2 && day == 29 && year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

// Zone returns the zone with an IANA name such as Europe/Oslo, or with a fixed offset such as +08:00.
// The empty name is UTC. One name always gives the same pointer.
func Zone(name string) (*time.Location, error) {
	known, ok := zonesByName.Load(name)
	if !ok {
		zone, err := parseZone(name)
		if err != nil {
			return nil, err
		}
		known, _ = zonesByName.LoadOrStore(name, zone)
	}
	return known.(*time.Location), nil
}

var zonesByName sync.Map

func parseZone(name string) (*time.Location, error) {
	if strings.EqualFold(name, "Local") || strings.EqualFold(name, "localtime") {
		return nil, fmt.Errorf(`zone %s differs from machine to machine; name one, such as "Europe/Oslo"`, diag.Quote(name))
	}
	in := scanner{[]byte(name)}
	in.skip("UTC", "GMT")
	in.skipSpaces()
	if offset, ok := in.offset(); ok && len(in.rest) == 0 {
		return time.FixedZone(name, offset), nil
	}
	zone, err := loadZone(name)
	if err != nil {
		return nil, fmt.Errorf(`unknown zone %s; give a name such as "Europe/Oslo" or "UTC", or an offset such as "+08:00"`, diag.Quote(name))
	}
	return zone, nil
}

// Instant returns the timestamp at which clocks in zone show wall, which counts microseconds as if in UTC.
// Of a time that they show twice it gives the earlier. For one that they skip it gives the moment of
// the jump, and false.
func Instant(wall int64, zone *time.Location) (int64, bool) {
	if zone == time.UTC {
		return wall, true
	}
	// No offset reaches a day, so the periods from a day before hold every candidate, in order.
	t := time.UnixMicro(wall - column.MicrosPerDay).In(zone)
	for {
		_, offset := t.Zone()
		candidate := wall - int64(offset)*column.MicrosPerSecond
		if candidate < t.UnixMicro() {
			return t.UnixMicro(), false
		}
		if _, then := time.UnixMicro(candidate).In(zone).Zone(); then == offset {
			return candidate, true
		}
		t = nextOffset(t, candidate)
	}
}

// nextOffset returns the first second after t with another offset, as the timestamp limit has.
func nextOffset(t time.Time, limit int64) time.Time {
	_, offset := t.Zone()
	low, high := t.Unix(), time.UnixMicro(limit).Unix()
	for low+1 < high {
		middle := low + (high-low)/2
		if _, then := time.Unix(middle, 0).In(t.Location()).Zone(); then == offset {
			low = middle
		} else {
			high = middle
		}
	}
	return time.Unix(high, 0).In(t.Location())
}
