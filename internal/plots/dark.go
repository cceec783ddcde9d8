package plots

import (
	"fmt"
	"image/color"
	"strconv"
)

// darkTwins are chosen by hand. The pens keep their order of lightness, which the colour-blind go by.
var darkTwins = map[color.Color]uint32{
	paper: 0x12161b, ink: 0xe6edf3, muted: 0x9ba7b4, rule: 0x6e7a87, faint: 0x2b333c,
	pens[0].color: 0x2388d0, pens[1].color: 0xe2660a, pens[2].color: 0x14b386, pens[3].color: 0xe79fc7,
	pens[4].color: 0xf7c23c, pens[5].color: 0x9bd8fb, pens[6].color: 0xf2f2f2, pens[7].color: 0xb8407c,
}

// onDark returns the CSS colour that stands for RRGGBB on a dark screen. One
// without a twin keeps its hue and has its lightness mirrored, so a tint stays near the paper.
func onDark(hex string) string {
	value, _ := strconv.ParseUint(hex, 16, 24) // The caller matched six digits.
	if twin, chosen := darkTwins[rgb(uint32(value))]; chosen {
		return fmt.Sprintf("#%06x", twin)
	}
	const darkest, lightest = 0x1c, 0xf0
	y, cb, cr := color.RGBToYCbCr(uint8(value>>16), uint8(value>>8), uint8(value))
	r, g, b := color.YCbCrToRGB(uint8(lightest-int(y)*(lightest-darkest)/0xff), cb, cr)
	return fmt.Sprintf("#%02x%02x%02x", r, g, b)
}
