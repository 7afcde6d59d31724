package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// These tables have the columns, sizes and value ranges of TPC-H's, so that its queries select
// about the same shares of rows. They are not the official data, and give other answers.

var (
	regionNames = []string{"AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"}
	// nationNames holds one nation of each region in turn.
	nationNames = strings.Split("ALGERIA,ARGENTINA,CHINA,FRANCE,EGYPT,ETHIOPIA,BRAZIL,INDIA,GERMANY,IRAN,KENYA,CANADA,INDONESIA,"+
		"ROMANIA,IRAQ,MOROCCO,PERU,JAPAN,RUSSIA,JORDAN,MOZAMBIQUE,UNITED STATES,VIETNAM,UNITED KINGDOM,SAUDI ARABIA", ",")
	remarkWords = strings.Fields("special requests pending deposits final packages regular accounts express ideas " +
		"bold pallets quiet crates even parcels wait arrive ship sleep above, along after early; late, slowly quickly")
)

const (
	baseOrders    = 1_500_000
	baseCustomers = 150_000
	baseParts     = 200_000
	baseSuppliers = 10_000

	// Days count from 1992-01-01.
	lastOrderDay = 2405
	today        = 1263
)

type cents int

func (c cents) String() string { return fmt.Sprintf("%.2f", float64(c)/100) }

type day int

func (d day) String() string {
	return time.Date(1992, 1, 1+int(d), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

type order struct {
	key   int
	day   day
	items []item
}

type item struct {
	part, quantity, discount, tax int
	shipped                       day
}

func (it item) price() cents { return cents(it.quantity) * retailPrice(it.part) }

func (it item) status() string {
	if it.shipped > today {
		return "O"
	}
	return "F"
}

func retailPrice(part int) cents { return cents(90_000 + part/10%20_001 + 100*(part%1000)) }

// eachOrder has a seed of its own, so that the orders and the line items agree though written apart.
func eachOrder(scale float64, visit func(order)) {
	r := rand.New(rand.NewPCG(3, 4))
	var o order
	for i := range rows(baseOrders, scale) {
		o = order{key: i/8*32 + i%8 + 1, day: day(r.IntN(lastOrderDay + 1)), items: o.items[:0]}
		for range 1 + r.IntN(7) {
			o.items = append(o.items, item{
				part: 1 + r.IntN(rows(baseParts, scale)), quantity: 1 + r.IntN(50),
				discount: r.IntN(11), tax: r.IntN(9), shipped: o.day + day(1+r.IntN(121)),
			})
		}
		visit(o)
	}
}

func tpchLineItems(w *bufio.Writer, r *rand.Rand, scale float64) {
	w.WriteString("l_orderkey,l_partkey,l_suppkey,l_linenumber,l_quantity,l_extendedprice,l_discount,l_tax,l_returnflag," +
		"l_linestatus,l_shipdate,l_commitdate,l_receiptdate,l_shipinstruct,l_shipmode,l_comment\n")
	eachOrder(scale, func(o order) {
		for i, it := range o.items {
			received, returnFlag := it.shipped+day(1+r.IntN(30)), "N"
			if received <= today {
				returnFlag = pick(r, "R", "A")
			}
			fmt.Fprintf(w, "%d,%d,%d,%d,%d,%s,0.%02d,0.%02d,%s,%s,%s,%s,%s,%s,%s,%s\n",
				o.key, it.part, 1+r.IntN(rows(baseSuppliers, scale)), i+1, it.quantity, it.price(), it.discount, it.tax,
				returnFlag, it.status(), it.shipped, o.day+day(30+r.IntN(61)), received,
				pick(r, "DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"),
				pick(r, "REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"), remark(r, 4))
		}
	})
}

func tpchOrders(w *bufio.Writer, r *rand.Rand, scale float64) {
	w.WriteString("o_orderkey,o_custkey,o_orderstatus,o_totalprice,o_orderdate,o_orderpriority,o_clerk,o_shippriority,o_comment\n")
	eachOrder(scale, func(o order) {
		status, total := o.items[0].status(), cents(0)
		for _, it := range o.items {
			total += it.price() * cents((100-it.discount)*(100+it.tax)) / 10_000
			if it.status() != status {
				status = "P"
			}
		}
		customer := 1 + r.IntN(rows(baseCustomers, scale))
		if customer%3 == 0 { // a third of the customers never order
			customer -= 1 + r.IntN(2)
		}
		fmt.Fprintf(w, "%d,%d,%s,%s,%s,%s,Clerk#%09d,0,%s\n", o.key, customer, status, total, o.day,
			pick(r, "1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"), 1+r.IntN(1000), remark(r, 7))
	})
}

func tpchCustomers(w *bufio.Writer, r *rand.Rand, scale float64) {
	w.WriteString("c_custkey,c_name,c_address,c_nationkey,c_phone,c_acctbal,c_mktsegment,c_comment\n")
	for i := range rows(baseCustomers, scale) {
		fmt.Fprintf(w, "%d,Customer#%09d,%s,%s,%s\n", i+1, i+1, account(r),
			pick(r, "AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"), remark(r, 10))
	}
}

func tpchSuppliers(w *bufio.Writer, r *rand.Rand, scale float64) {
	w.WriteString("s_suppkey,s_name,s_address,s_nationkey,s_phone,s_acctbal,s_comment\n")
	for i := range rows(baseSuppliers, scale) {
		fmt.Fprintf(w, "%d,Supplier#%09d,%s,%s\n", i+1, i+1, account(r), remark(r, 9))
	}
}

func tpchParts(w *bufio.Writer, r *rand.Rand, scale float64) {
	w.WriteString("p_partkey,p_name,p_mfgr,p_brand,p_type,p_size,p_container,p_retailprice,p_comment\n")
	for i := range rows(baseParts, scale) {
		maker := 1 + r.IntN(5)
		fmt.Fprintf(w, "%d,%s,Manufacturer#%d,Brand#%d%d,%s %s,%d,%s %s,%s,%s\n",
			i+1, strings.Join(names(r, 5, 4, 8), " "), maker, maker, 1+r.IntN(5),
			pick(r, "STANDARD", "SMALL", "LARGE", "ECONOMY", "PROMO"), pick(r, "PLATED TIN", "POLISHED BRASS", "BRUSHED STEEL"), 1+r.IntN(50),
			pick(r, "SM", "MED", "LG", "JUMBO", "WRAP"), pick(r, "CASE", "BOX", "BAG", "JAR", "PKG", "PACK", "CAN", "DRUM"),
			retailPrice(i+1), remark(r, 2))
	}
}

func tpchNations(w *bufio.Writer, r *rand.Rand, _ float64) {
	w.WriteString("n_nationkey,n_name,n_regionkey,n_comment\n")
	for i, name := range nationNames {
		fmt.Fprintf(w, "%d,%s,%d,%s\n", i, name, i%len(regionNames), remark(r, 10))
	}
}

func tpchRegions(w *bufio.Writer, r *rand.Rand, _ float64) {
	w.WriteString("r_regionkey,r_name,r_comment\n")
	for i, name := range regionNames {
		fmt.Fprintf(w, "%d,%s,%s\n", i, name, remark(r, 10))
	}
}

// account gives the cells that customers and suppliers share: address, nation, phone and balance.
func account(r *rand.Rand) string {
	nation := r.IntN(len(nationNames))
	return fmt.Sprintf("%s,%d,%d-%03d-%03d-%04d,%s", names(r, 1, 10, 40)[0], nation,
		10+nation, r.IntN(1000), r.IntN(1000), r.IntN(10_000), cents(r.IntN(1_100_000)-100_000))
}

// remark gives a cell of about that many words, quoted if it needs it.
func remark(r *rand.Rand, about int) string {
	words := make([]string, about/2+r.IntN(about+1))
	for i := range words {
		words[i] = pick(r, remarkWords...)
	}
	text := strings.Join(words, " ")
	if strings.Contains(text, ",") {
		return `"` + text + `"`
	}
	return text
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }
