package apiwatch

import (
	"context"
	"encoding/json"

	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
)

// SetFaults replaces the faults of a fakeapi. They spare the clients of NewClient.
func SetFaults(ctx context.Context, client rest.Interface, faults []apiext.Fault) error {
	body, err := json.Marshal(faults)
	if err != nil {
		return err
	}
	return client.Put().AbsPath(apiext.FaultsPath).SetHeader("Content-Type", "application/json").Body(body).Do(ctx).Error()
}
