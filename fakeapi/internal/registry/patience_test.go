package registry

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
)

func TestPatienceIsAHundredthOfTheWaitAtMost(t *testing.T) {
	// A pod created at the end of a second looks nearly a second older than it is.
	for waited := time.Duration(0); waited < time.Minute; waited += 7 * time.Millisecond {
		if patience := patienceAfter(waited + 999*time.Millisecond); patience < 0 || patience > min(waited/100, longestPatience) {
			t.Fatalf("%v after %v", patience, waited)
		}
	}
}

func TestOnlyAnUnhurriedBindingOfAnOldPodWaits(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	server, err := etcd.Start(t.Context(), t.TempDir(), "")
	check(err)
	defer server.Close()
	s, err := store.Open(t.Context(), store.Options{KV: server.Client(), Prefix: keyspace.Default})
	check(err)
	defer s.Close()
	r, err := New(t.Context(), s, false)
	check(err)
	for name, age := range map[string]time.Duration{"old": time.Hour, "new": -time.Hour} {
		check(s.Write(t.Context(), func(tx store.Tx) error {
			_, err := tx.Put(keyspace.Key("pods", "", name), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(time.Now().Add(-age))}}, store.Slot{})
			return err
		}))
	}
	of := func(name string) []corev1.Binding {
		return []corev1.Binding{{ObjectMeta: metav1.ObjectMeta{Name: name}}}
	}
	unhurried := Unhurried(t.Context())
	got := [...]time.Duration{
		r.bindingPatience(unhurried, of("old")), r.bindingPatience(unhurried, of("new")),
		r.bindingPatience(unhurried, of("absent")), r.bindingPatience(t.Context(), of("old")),
	}
	if want := [4]time.Duration{longestPatience}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
