package rest

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// part says what of the list a query asks for, by kube-apiserver's rules.
func (q query) part(resource *registry.Resource) (part store.Range, err error) {
	limit := int(min(max(q.Limit, 0), math.MaxInt32))
	switch {
	case q.Continue != "" && q.version != 0:
		return part, apierrors.NewBadRequest("specifying resource version is not allowed when using continue")
	case q.Continue != "":
		part, err = parseContinue(q.Continue, resource)
	case q.ResourceVersion == "0":
		// Informers ask this way, with a limit, and get the whole list at once.
		return part, nil
	case q.ResourceVersionMatch == metav1.ResourceVersionMatchExact, q.ResourceVersionMatch == "" && limit > 0:
		part.Version = q.version
	}
	part.Limit = limit
	return part, err
}

func continueToken(version uint64, after keyspace.ObjectKey) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d/%s", version, after))
}

func parseContinue(token string, resource *registry.Resource) (store.Range, error) {
	decoded, malformed := base64.RawURLEncoding.DecodeString(token)
	number, key, _ := strings.Cut(string(decoded), "/")
	version, err := strconv.ParseUint(number, 10, 64)
	after := keyspace.ObjectKey(key)
	if malformed != nil || err != nil || after.Resource() != resource.Plural {
		return store.Range{}, apierrors.NewBadRequest("continue key is not valid: it is not from a list of " + resource.Plural)
	}
	return store.Range{Version: version, After: after}, nil
}

// continueExpired offers a token that goes on from the same key at the newest version.
func continueExpired(after keyspace.ObjectKey) error {
	err := apierrors.NewResourceExpired("the continue token is too old for a consistent list: list again without it, " +
		"or use the token in this answer to get the rest as it is now")
	err.ErrStatus.Continue = continueToken(0, after)
	return err
}

func pageMeta(page store.Page) metav1.ListMeta {
	listMeta := metav1.ListMeta{ResourceVersion: strconv.FormatUint(page.Version, 10)}
	if page.More {
		listMeta.Continue = continueToken(page.Version, page.Items[len(page.Items)-1].Key)
	}
	return listMeta
}
