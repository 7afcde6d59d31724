// Package advice leads from the name of a function that does not exist to what computes the same.
package advice

import (
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
)

// foreignNames lists what SQL, pandas, R and spreadsheets call things, in lower case and without underscores,
// after what to write in their place. Each must give the same answer, or say how it differs.
var foreignNames = [][2]string{
	{"a job must give the same result every time, so pass the value as a param", "now today currentdate currenttimestamp getdate sysdate uuid"},
	{"write random(x), which gives the same number for the same x on every run", "rand"},
	{"write a ?? b", "coalesce ifnull nvl fillna"},
	{"write a == b ? nil : a", "nullif"},
	{"write condition ? a : b", "iif iff ifelse"},
	{"write x == nil", "isnull isna isblank"},
	{"write x != nil", "notnull notna isnotnull"},
	{"write low <= x <= high", "between"},
	{"write x in [a, b]", "isin"},
	{"write s[from:to], counting from 0", "substr substring left right mid"},
	{"write len(x)", "length size nchar charlength strlen cardinality"},
	{"write upper(s)", "ucase toupper"},
	{"write lower(s)", "lcase tolower"},
	{"write trim(s)", "strip"},
	{"write replaceRegex(s, pattern, with)", "regexpreplace gsub"},
	{"write extract(s, pattern)", "regexpextract regexpsubstr"},
	{`write s matches "pattern"`, "regexplike regexpmatches rlike"},
	{"write split(s, separator)[i], counting from 0", "splitpart"},
	{"write levenshtein(a, b)", "editdistance"},
	{"write unaccent(s)", "stripaccents"},
	{"write string(x)", "str tostring"},
	{"write date(s, format)", "todate"},
	{"write timestamp(s, format)", "strptime todatetime totimestamp"},
	{"write date(year, month, day)", "makedate"},
	{"write a ** b", "pow power"},
	{"write a % b, which has the sign of a", "mod"},
	{"write log(x)", "ln"},
	{"write log(x) for the natural logarithm, or log10(x)", "log lg"},
	{"write x * x for the square, or sqrt(x) for the root", "sqr square"},
	{"write log(1 + x)", "log1p"},
	{"write exp(x) - 1", "expm1"},
	{"write ceil(x)", "ceiling"},
	{"write int(x), which cuts toward zero", "trunc"},
	{"write atan2(x, 1)", "atan arctan"},
	{"write atan2(y, x), with y first", "atan2"},
	{"write greatest(low, least(x, high))", "clip clamp"},
	{"write avg(x)", "mean average"},
	{"write stddev(x), which is that of a sample", "std stdev sd stddevsamp"},
	{"write variance(x), which is that of a sample", "var varsamp"},
	{"write sqrt(variance(x) * (count(x) - 1) / count(x))", "stddevpop stdevp"},
	{"write variance(x) * (count(x) - 1) / count(x)", "varpop varp"},
	{"write covariance(x, y), which is that of a sample", "cov covarsamp"},
	{"write corr(x, y)", "cor correl correlation pearson"},
	{"write slope(y, x)", "regrslope"},
	{"write intercept(y, x)", "regrintercept"},
	{"write quantile(x, fraction), with a fraction such as 0.95", "percentile percentilecont quantilecont percentileapprox approxpercentile approxquantile"},
	{"write quantile(x, fraction), with 0.25 for the first quartile; or ntile(n) under window, for each row's group", "quartile quintile decile qcut"},
	{"write the aggregate of condition ? x : nil, as in avg(paid ? total : nil)", "avgif averageif averageifs minif minifs maxif maxifs"}, //nolint:misspell // a spreadsheet's name
	{"write countDistinct(x)", "nunique ndistinct distinctcount approxcountdistinct"},
	{"write maxBy(x, by)", "argmax idxmax"},
	{"write minBy(x, by)", "argmin idxmin"},
	{"write first(x), which skips nulls", "anyvalue firstvalue"},
	{"write collect(x)", "arrayagg collectlist list"},
	{"write collectDistinct(x)", "collectset unique"},
	{`write join(collect(x), ",")`, "stringagg groupconcat listagg"},
	{"write running(sum(x)) under window", "cumsum"},
	{"write running(max(x)) under window", "cummax"},
	{"write running(min(x)) under window", "cummin"},
	{"write moving(avg(x), n) under window, or another aggregate", "rolling"},
	{"write lag(x) under window", "shift"},
	{`write formatTime(t, format), with a format such as "%Y-%m-%d %H:%M:%S"`, "strftime dateformat tochar"},
	{`write truncate(t, unit), with a unit such as "quarter" or "week"`, "datetrunc"},
	{`write isoWeek(t) for its number, or truncate(t, "week") for its Monday`, "week weekofyear"},
	{"write weekday(t), which counts from 1 for Monday", "weekday dayofweek dow isodow"},
	{"write monthsBetween(from, to), which takes the earlier time first and counts whole calendar months", "monthsbetween"},
	{"write daysBetween(from, to), monthsBetween(from, to) or secondsBetween(from, to)", "datediff timestampdiff duration"},
	{"write secondsBetween(from, to) / 3600 for hours, or / 60 for minutes", "hoursbetween minutesbetween"},
	{"write addMonths(t, 12 * n)", "addyears"},
	{"write addDays(t, n) or addMonths(t, n)", "dateadd"},
	{"write dates(from, to, unit), or for ints from..to", "daterange generateseries sequence"},
}

// Function ends a message about a name that is neither a job's own function nor a built-in one.
// A near name is offered only if it is a slip of the same word, since sinh is not sin, and log1p is not log.
func Function(name string, own, builtIn []string) string {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	respells := func(known string) bool { return plain(known) == plain(name) }
	for _, entry := range foreignNames { // first, since LOG or months_between may not mean what ours does
		if slices.ContainsFunc(strings.Fields(entry[1]), respells) && !slices.ContainsFunc(own, respells) {
			return "; " + entry[0]
		}
	}
	names := slices.Concat(own, builtIn)
	if at := slices.IndexFunc(names, respells); at >= 0 {
		return fmt.Sprintf("; did you mean %s?", diag.Quote(names[at]))
	}
	if meant, found := diag.Mistyped(name, names, len("floor")); found {
		return fmt.Sprintf("; did you mean %s?", diag.Quote(meant))
	}
	return "; `mrspec functions` lists them all"
}
