package xlsx

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// A cell's text is escaped twice: as _x000D_ for the characters that XML cannot carry, and then as XML.

const codeLength = len("_x000D_")

// appendEscaped appends text in both escapings.
func appendEscaped(dst, text []byte) []byte {
	for i, c := range string(text) {
		switch {
		case c == '&':
			dst = append(dst, "&amp;"...)
		case c == '<':
			dst = append(dst, "&lt;"...)
		case c == '>':
			dst = append(dst, "&gt;"...)
		case c == '"':
			dst = append(dst, "&quot;"...)
		case c == '\r':
			dst = append(dst, "&#13;"...)
		case c < ' ' && c != '\t' && c != '\n', c == 0xfffe, c == 0xffff, c == '_' && startsLikeCode(text[i:]):
			dst = fmt.Appendf(dst, "_x%04X_", c)
		default:
			dst = utf8.AppendRune(dst, c)
		}
	}
	return dst
}

// startsLikeCode ignores the closing underscore, which the code for the next character could supply.
func startsLikeCode(text []byte) bool {
	_, ok := codeUnit(text)
	return ok && len(text) >= codeLength
}

func codeUnit(text []byte) (uint16, bool) {
	if len(text) < codeLength-1 || text[0] != '_' || text[1] != 'x' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[2:codeLength-1]), 16, 16)
	return uint16(unit), err == nil
}

// decodeCodes replaces the likes of _x000D_ in place.
func decodeCodes(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	decoded := text[:0]
	for len(text) > 0 {
		var units []uint16
		for startsLikeCode(text) && text[codeLength-1] == '_' {
			unit, _ := codeUnit(text)
			units, text = append(units, unit), text[codeLength:]
		}
		if units != nil {
			decoded = append(decoded, string(utf16.Decode(units))...)
		} else {
			decoded, text = append(decoded, text[0]), text[1:]
		}
	}
	return decoded
}

// appendUnescaped replaces XML's references to characters. An ampersand that starts none is text.
func appendUnescaped(dst, text []byte) []byte {
	const longest = len("#x0010FFFF;")
	for {
		plain, rest, found := bytes.Cut(text, []byte("&"))
		dst = append(dst, plain...)
		if !found {
			return dst
		}
		name, _, closed := bytes.Cut(rest[:min(len(rest), longest)], []byte(";"))
		if c, ok := referenced(string(name)); ok && closed {
			dst, text = utf8.AppendRune(dst, c), rest[len(name)+1:]
		} else {
			dst, text = append(dst, '&'), rest
		}
	}
}

func referenced(name string) (rune, bool) {
	switch name {
	case "amp":
		return '&', true
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "quot":
		return '"', true
	case "apos":
		return '\'', true
	}
	if len(name) < 2 || name[0] != '#' {
		return 0, false
	}
	digits, base := name[1:], 10
	if digits[0] == 'x' {
		digits, base = digits[1:], 16
	}
	c, err := strconv.ParseUint(digits, base, 21)
	return rune(c), err == nil
}
