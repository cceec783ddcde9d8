package textfile

import (
	"encoding/binary"
	"io"
	"strings"
	"testing"
)

// FuzzEncodings holds that clean text reads the same, whole or as a stream, however an editor saves it.
func FuzzEncodings(f *testing.F) {
	f.Add(clean)
	f.Add("a,b\n1,\U0010ffff")
	f.Fuzz(func(t *testing.T, text string) {
		if read, err := decode([]byte(text)); err != nil || string(read) != text || strings.Contains(text, "\ufeff") {
			return
		}
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		for _, raw := range []string{"\ufeff" + windows, toUTF16("\ufeff"+windows, binary.LittleEndian), toUTF16("\ufeff"+windows, binary.BigEndian)} {
			if got, err := decode([]byte(raw)); err != nil || string(got) != text {
				t.Errorf("%q reads as %q, %v", raw, got, err)
			}
			stream, err := Stream(strings.NewReader(raw), int64(len(raw)))
			if err != nil {
				t.Fatalf("%q: %v", raw, err)
			}
			if got, err := io.ReadAll(stream); err != nil || string(got) != windows {
				t.Errorf("%q streams as %q, %v", raw, got, err)
			}
		}
	})
}
