package compile

import (
	"slices"
	"strings"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// zonePlaces gives the place of each calendar function's zone among its arguments.
var zonePlaces = map[string]int{
	"date": 1, "year": 1, "month": 1, "day": 1, "hour": 1, "weekday": 1,
	"quarter": 1, "minute": 1, "dayOfYear": 1, "isoWeek": 1, "isoYear": 1, "addMonths": 2, "monthsBetween": 2, "dates": 3,
	"formatTime": 2, "truncate": 2, "addDays": 2, "daysBetween": 2,
}

// checkZones refuses, in a job that states no zone, what takes UTC for granted of a timestamp that was read in another.
func (c *compiler) checkZones(l *lineage) {
	if c.job.Zone != "" {
		return
	}
	instants := l.tracer(sameInstants)
	refuse := func(e *plan.Expr, pos diag.Pos, what, alternative string, differs func(*time.Location) bool) {
		if e.Type.Kind != column.Timestamp {
			return
		}
		for _, o := range instants.trace(e).origins {
			zone, err := cell.Zone(o.field.Zone)
			if err == nil && differs(zone) {
				c.mistakes.Addf(pos, "%s in UTC, but %s is read in zone %s; add zone: %[3]s at the top of the job%s",
					what, diag.Quote(o.name()), diag.Quote(o.field.Zone), alternative)
				return
			}
		}
	}
	for _, call := range l.calls {
		if len(call.Args) > 0 && len(call.Args) == zonePlaces[call.Name] {
			for _, arg := range call.Args {
				refuse(arg, call.Pos, call.Name+" works", ", or give "+call.Name+` a zone, such as "UTC", as its last argument`, zoneMatters(call))
			}
		} else if printed := cutTimestamp(call); printed != nil {
			refuse(printed, call.Pos, "string prints", ", or use formatTime with a zone", differsFromUTC)
		} else if mirrored[call.Name] != "" || call.Name == "in" && len(call.Args) == 2 {
			for i, arg := range call.Args {
				other := call.Args[1-i]
				refuse(arg, call.Pos, diag.Escape(diag.Shorten(other.Source))+" is taken", ", or compare with a time that has an offset",
					func(zone *time.Location) bool { return c.isLocalTime(other, zone) })
			}
		}
	}
	for _, node := range l.nodes {
		sort, ok := node.Op.(*plan.Sort)
		if ok && slices.ContainsFunc(sort.Windows, func(w plan.Window) bool { return w.Unit == "day" || w.Unit == "week" }) {
			refuse(plan.Ref(sort.Order[0].Column), c.stepPlaces[node.Step], "moving counts days", ", or count hours", changesClocks)
		}
	}
}

// cutTimestamp returns the t of a call that takes a part of string(t), as string(t)[0:10] takes the day, or nil.
func cutTimestamp(call *plan.Expr) *plan.Expr {
	cutters := []string{scalar.Slice, "split", "extract", "startsWith", "hasPrefix", "contains", "matches"}
	if slices.Contains(cutters, call.Name) && call.Args[0].Kind == plan.Call && call.Args[0].Name == "string" {
		return call.Args[0].Args[0]
	}
	return nil
}

// sameInstants is the rule for timestamps that are computed from others. A conversion that names a zone counts as a field.
func sameInstants(call *plan.Expr) ([]*plan.Expr, trail) {
	if leafKind(call.Type) != column.Timestamp {
		return nil, trail{}
	}
	if call.Name == "timestamp" && len(call.Args) > 1 {
		zone, _ := call.Args[len(call.Args)-1].TextValue()
		read := plan.Field{Column: plan.Column{Name: call.Args[0].Source}, Zone: zone}
		return nil, trail{origins: []*origin{{field: read}}}
	}
	if args := chosenArgs(call); args != nil {
		return args, trail{}
	}
	return slices.DeleteFunc(slices.Clone(call.Args), func(arg *plan.Expr) bool { return leafKind(arg.Type) != column.Timestamp }), trail{}
}

// zoneMatters returns the test for the zones in which a calendar function can give another result than in UTC.
func zoneMatters(call *plan.Expr) func(*time.Location) bool {
	setting, _ := call.Args[len(call.Args)-1].TextValue()
	switch {
	case call.Name == "addDays", call.Name == "dates" && (setting == "day" || setting == "week"):
		return changesClocks
	case call.Name == "truncate" && setting == "hour", call.Name == "minute":
		return func(zone *time.Location) bool {
			return hasOffset(zone, func(seconds int) bool { return seconds%3600 != 0 })
		}
	case slices.Contains([]string{"minute", "second", "%s", "%Q"}, setting), call.Name == "dates" && setting == "hour":
		return func(*time.Location) bool { return false }
	default:
		return differsFromUTC
	}
}

// isLocalTime reports whether e is a date, or a constant without an offset, and so would be another moment in zone.
func (c *compiler) isLocalTime(e *plan.Expr, zone *time.Location) bool {
	if e.Kind == plan.Call {
		return e.Name == "timestamp" && len(e.Args) == 1 && e.Args[0].Type == column.DateType && differsFromUTC(zone)
	}
	if e.Kind != plan.Literal || leafKind(e.Type) != column.Timestamp {
		return false
	}
	// The constant has been read already, so only its source still tells how it is spelled.
	sources := []string{e.Source}
	if e.Type.Kind == column.List {
		sources = strings.Split(e.Source, ",")
	}
	return slices.ContainsFunc(sources, func(source string) bool {
		spelled := strings.Trim(source[strings.LastIndexByte(source, '(')+1:], "\"'`)[] ")
		if param := c.params[strings.TrimPrefix(spelled, "params.")]; param != nil && param.Kind == plan.Literal {
			spelled = column.Text(param.Value, 0)
		}
		return instantIn(zone, spelled) != instantIn(time.UTC, spelled)
	})
}

// instantIn reads text as a timestamp in a zone. It returns 0 for any other text.
func instantIn(zone *time.Location, text string) int64 {
	read := column.NewVector(column.TimestampType.In(zone))
	parser, err := cell.NewParser(read.Type, cell.Options{})
	if err != nil || parser.Append(read, []byte(text)) != nil || read.IsNull(0) {
		return 0
	}
	return read.Ints[0]
}

func differsFromUTC(zone *time.Location) bool {
	return hasOffset(zone, func(seconds int) bool { return seconds != 0 })
}

func changesClocks(zone *time.Location) bool {
	_, first := time.Unix(0, 0).In(zone).Zone()
	return hasOffset(zone, func(seconds int) bool { return seconds != first })
}

// hasOffset reports whether a zone has such an offset in some January or July from 1970 to 2037.
func hasOffset(zone *time.Location, such func(seconds int) bool) bool {
	for t := time.Unix(0, 0).UTC(); t.Year() <= 2037; t = t.AddDate(0, 6, 0) {
		if _, offset := t.In(zone).Zone(); such(offset) {
			return true
		}
	}
	return false
}
