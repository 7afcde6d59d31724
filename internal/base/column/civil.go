package column

// The first and the last date, 0001-01-01 and 9999-12-31, in days since 1970.
const (
	FirstDay = -719_162
	LastDay  = 2_932_896
)

// Civil returns the calendar date of a day since 1970, from 0000-03-01 on.
func Civil(days int64) (year, month, day uint32) {
	// Years start in March here, which puts the leap day last. Counting quarter days makes centuries and years equally long.
	quarters := 4*uint32(days+719_468) + 3
	century, quarters := quarters/146_097, quarters%146_097|3 // |3 rounds up to the last quarter of the day
	// From March on, every five months have 153 days. Day 0 gives 461, which is month 3 and day 1.
	inYear := 5*(quarters%1461/4) + 461
	month = inYear / 153
	nextYear := uint32(BoolInt(month > 12)) // January is month 13
	return 100*century + quarters/1461 + nextYear, month - 12*nextYear, inYear%153/5 + 1
}

// DaysSince1970 is the inverse of Civil. It too counts in years that start in March.
func DaysSince1970(year, month, day uint32) int64 {
	early := uint32(BoolInt(month < 3))
	year, month = year-early, month+12*early-3
	// (979*month+15)/32 is the number of days before a month: 0 for March, 31 for April, 61 for May.
	return int64(year*1461/4-year/100+year/400+(979*month+15)/32+day) - 719_469
}
