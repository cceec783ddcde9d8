package observe

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/podstorm/podstorm/internal/cli"
)

const (
	probeTimeout  = 5 * time.Second
	longestReason = 512
)

// Probe returns nil if a GET of address answers 200 within five seconds.
// It is the health check of an image that has no shell and no curl.
func Probe(ctx context.Context, address string) error {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return cli.WithCode(cli.BadInput, fmt.Errorf("%q is not a URL such as http://127.0.0.1:9090/readyz", address))
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	// A bare transport uses no proxy and follows no redirect: only the named server can vouch for itself.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("%s: %w", target.Redacted(), err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	reason, _ := io.ReadAll(io.LimitReader(response.Body, longestReason)) // The status says enough without it.
	return fmt.Errorf("%s answered %s: %s", target.Redacted(), response.Status, bytes.TrimSpace(reason))
}
