package schedperf

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const defaultChurnInterval = 500 * time.Millisecond

func (c *converter) churn(at yamldoc.Value, op churnOp) error {
	if skip, err := c.afterStorm(at); skip {
		return err
	}
	step := profile.Step{Do: profile.Cycle}
	step.Every.Duration = cmp.Or(time.Duration(op.IntervalMilliseconds)*time.Millisecond, defaultChurnInterval)
	switch op.Mode {
	case "", "create":
		step.Count = op.Number
	case "recreate":
		if step.Keep = op.Number; op.Number == 0 {
			return refuse(at.Key("mode"), "the mode recreate needs a number: say how many of each object there are at most")
		}
	default:
		return refuse(at.Key("mode"), "there is no churn mode %q: use create or recreate", op.Mode)
	}
	for i := range op.TemplatePaths {
		s, err := c.source(at.Key("templatePaths").Index(i), "", 1, nil)
		if err != nil {
			return err
		}
		made, err := c.churned(s, cmp.Or(op.Namespace, c.ownNamespace()))
		if err != nil {
			return err
		}
		c.origins.manifest(s.manifest(0), "prepare[%d].objects[%d]", len(c.profile.Prepare), i)
		step.Objects = append(step.Objects, made)
		if pod, is := made.(*corev1.Pod); is {
			c.churnedPods = append(c.churnedPods, pod)
		}
	}
	c.note("Churn first acts after %v, as upstream's does, so a storm that ends sooner sees none. --pods makes it longer.", step.Every.Duration)
	c.addStep(at, step)
	return nil
}

func (c *converter) churned(s *source, namespace string) (apikinds.Object, error) {
	kind, err := kindIn(s)
	if err != nil {
		return nil, err
	}
	made, _, err := object(s, 0, func(at yamldoc.Value) apikinds.Object {
		switch kind {
		case "Pod":
			pod := c.readPod(namespace)(at)
			if len(pod.Finalizers) > 0 {
				at.At("metadata.finalizers").Problemf("are not supported in churn: remove them")
			}
			return c.admitted(at, pod)
		case "Node":
			written := new(corev1.Node)
			at.Decode(written)
			written.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}
			return written
		}
		return readSupporting(kind, namespace)(at)
	})
	if err != nil {
		return nil, err
	}
	// A cycle makes unique names from it.
	made.SetName(cmp.Or(made.GetName(), strings.TrimRight(made.GetGenerateName(), "-."), freeName[bool](s.stem(), nil)))
	made.SetGenerateName("")
	return made, nil
}
