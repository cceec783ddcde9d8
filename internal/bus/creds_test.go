package bus_test

import (
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/podstorm/podstorm/internal/secret"
	"github.com/podstorm/podstorm/internal/servicetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestACredsFile(t *testing.T) {
	operator, resolver := must(nkeys.CreateOperator()), &server.MemAccResolver{}
	admit := func(limits jwt.JetStreamLimits) nkeys.KeyPair {
		account := must(nkeys.CreateAccount())
		claims := jwt.NewAccountClaims(must(account.PublicKey()))
		claims.Limits.JetStreamLimits = limits
		check(t, resolver.Store(claims.Subject, must(claims.Encode(operator))))
		return account
	}
	system, account := admit(jwt.JetStreamLimits{}), admit(jwt.JetStreamLimits{DiskStorage: jwt.NoLimit})
	nats := servicetest.StartNATS(t, &server.Options{
		TrustedKeys: []string{must(operator.PublicKey())}, AccountResolver: resolver, SystemAccount: must(system.PublicKey()),
	})
	credsOf := func(account nkeys.KeyPair) string {
		user := must(nkeys.CreateUser())
		token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
		return servicetest.File(t, secret.Text(must(jwt.FormatUserConfig(token, must(user.Seed())))))
	}
	check(t, connect(t, "--nats", nats.ClientURL(), "--nats-creds", credsOf(account)))
	for _, creds := range []string{credsOf(must(nkeys.CreateAccount())), servicetest.File(t, "hush")} {
		if err := connect(t, "--nats", nats.ClientURL(), "--nats-creds", creds); err == nil || !strings.Contains(err.Error(), "--nats-creds") {
			t.Errorf("got %v, want the flag named", err)
		}
	}
}
