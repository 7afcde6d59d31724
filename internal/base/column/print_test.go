package column

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

func TestNumbersPrintAsTheStandardLibraryHasThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ints := []int64{0, math.MinInt64, math.MaxInt64}
	for _, power := range Pow10 {
		ints = append(ints, power-1, power, power+1, -power)
	}
	for range 30_000 {
		ints = append(ints, int64(random.Uint64())>>random.IntN(64))
	}
	for _, n := range ints {
		if got := string(AppendIntText(nil, n)); got != strconv.FormatInt(n, 10) {
			t.Fatalf("%d prints as %s", n, got)
		}
		short := float64(n) / float64(Pow10[random.IntN(10)])
		for _, x := range []float64{short, math.Nextafter(short, 1), math.Float64frombits(random.Uint64() >> 2), short * 1e15} {
			want, _ := json.Marshal(x) // follows JavaScript
			if got := string(AppendFloatText(nil, x)); got != string(want) {
				t.Fatalf("%s prints as %s", want, got)
			}
		}
		for _, x := range []Int128{Int128Of(n), {random.Uint64(), n >> 2}} {
			scale := random.IntN(ComputedDigits + 1)
			want := "x" + new(big.Rat).SetFrac(x.Big(), BigPow10(scale)).FloatString(scale)
			if got := string(appendDecimalText([]byte("x"), x, scale)); got != want {
				t.Fatalf("%s prints as %s", want, got)
			}
		}
	}
}

func TestTimesPrintAsTheStandardLibraryHasThem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for day := int64(-720_000); day < 2_934_000; day += 1 + random.Int64N(20) {
		unit := Pow10[random.IntN(8)]
		micros := day*MicrosPerDay + random.Int64N(MicrosPerDay)/unit*unit
		want := time.UnixMicro(micros).UTC().Format(time.RFC3339Nano)
		if got := string(appendTimestampText(nil, micros, time.UTC)); got != want {
			t.Fatalf("%s prints as %s", want, got)
		}
	}
}

func TestJSONStringsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	alphabet := []rune("abcdefgh !#[]\"\\\n\r\t\x00\x1f\x7f张😀")
	for range 5000 {
		runes := make([]rune, 30)
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		want := string(runes[:random.IntN(len(runes))])
		var got string
		text := AppendJSONString(nil, []byte(string(runes))[:len(want)])
		if err := json.Unmarshal(text, &got); err != nil || got != want {
			t.Fatalf("%q prints as %s: %v", want, text, err)
		}
	}
}
