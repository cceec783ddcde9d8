package textfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

const clean = "name: café 😀\nnodes: 5\n"

func toUTF16(text string, order binary.AppendByteOrder) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return string(raw)
}

func write(t *testing.T, raw string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(raw), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadsLikeACleanFile(t *testing.T) {
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, raw := range map[string]string{
		"clean":                 clean,
		"byte-order mark":       "\ufeff" + clean,
		"CRLF":                  windows,
		"CR":                    strings.ReplaceAll(clean, "\n", "\r"),
		"PowerShell redirect":   toUTF16("\ufeff"+windows, binary.LittleEndian),
		"UTF-16 BE":             toUTF16("\ufeff"+clean, binary.BigEndian),
		"UTF-16 LE, no mark":    toUTF16(clean, binary.LittleEndian),
		"UTF-16 BE, no mark":    toUTF16(clean, binary.BigEndian),
		"marked more than once": "\ufeff\ufeff" + clean,
	} {
		if got, err := Read(write(t, raw), int64(len(raw))); err != nil || string(got) != clean {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestRefusalsNameTheFileAndTheCause(t *testing.T) {
	wide := toUTF16("\ufeffa: 😀", binary.LittleEndian)
	for _, c := range []struct{ path, want string }{
		{write(t, "a: 1\nb: caf\xe9\n"), "line 2 is not UTF-8"},
		{write(t, "\xff\xfe\x00\x00a\x00\x00\x00"), "UTF-32"},
		{write(t, "\x7fELF\x00\x00\x00\x00"), "binary data"},
		{write(t, wide[:len(wide)-1]), "cut short"},
		{write(t, wide[:len(wide)-2]), "cut short"},
		{write(t, wide[:len(wide)-2]+"a\x00"), "cut short"},
		{write(t, strings.Repeat("a", 101)), "limit of 100 bytes"},
		{t.TempDir(), "is a directory"},
	} {
		if _, err := Read(c.path, 100); err == nil || !strings.HasPrefix(err.Error(), c.path+": ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if _, err := Read(filepath.Join(t.TempDir(), "absent"), 100); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file gives %v", err)
	}
}

func TestLimitHoldsForAPipe(t *testing.T) {
	for limit, fits := range map[int64]bool{4: false, 5: true} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(writer, "12345")
		writer.Close()
		text, err := Read(fmt.Sprintf("/dev/fd/%d", reader.Fd()), limit)
		reader.Close()
		if (err == nil) != fits || (string(text) == "12345") != fits {
			t.Errorf("limit %d: got %q, %v", limit, text, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "\xff\xfe", "\xfe\xff\xd8\x00", "a\r\r\n", clean, toUTF16(clean, binary.BigEndian)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		if text, err := decode(raw); err == nil && (!utf8.Valid(text) || strings.ContainsAny(string(text), "\r\x00")) {
			t.Errorf("%q became %q", raw, text)
		}
	})
}
