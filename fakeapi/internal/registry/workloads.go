package registry

import (
	batchv1 "k8s.io/api/batch/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
)

func admitJob(r *Registry, object Object) error {
	apidefaults.JobSelector(object.(*batchv1.Job))
	return resetStatus(r, object)
}
