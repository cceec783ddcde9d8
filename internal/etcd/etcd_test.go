package etcd_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/etcd"
)

func start(t *testing.T, dir string) *etcd.Server {
	t.Helper()
	server, err := etcd.Start(t.Context(), dir, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

func TestScanReadsAPrefixAtAnyPageSize(t *testing.T) {
	client := start(t, t.TempDir()).Client()
	want := []string{"/b/1", "/b/10", "/b/2", "/b/3"}
	for _, key := range append([]string{"/a/1", "/b0"}, want...) {
		if _, err := client.Put(t.Context(), key, ""); err != nil {
			t.Fatal(err)
		}
	}
	for pageSize := int64(1); pageSize <= 5; pageSize++ {
		var got []string
		for entry, err := range etcd.Scan(t.Context(), client, "/b/", pageSize) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, string(entry.Key))
		}
		if !slices.Equal(got, want) {
			t.Errorf("pages of %d: got %v, want %v", pageSize, got, want)
		}
	}
}

func TestStartSaysWhatIsInTheWay(t *testing.T) {
	dir := t.TempDir()
	start(t, dir)
	for socket, want := range map[string]string{"": "in use by another server", dir + strings.Repeat("/long", 20): "TMPDIR"} {
		if _, err := etcd.Start(t.Context(), dir, socket); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}
