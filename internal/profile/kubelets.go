package profile

import (
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// Kubelets says how nodes run the pods that are bound to them.
type Kubelets struct {
	// PullRate is in bytes a second on each node.
	PullRate resource.Quantity `json:"pullRate"`
	// ImageSize is for the images that no pool lists.
	ImageSize resource.Quantity `json:"imageSize"`
	StartTime metav1.Duration   `json:"startTime"`
}

// KubeletsOf gives fakeapi's Options.Kubelets and Options.KubeletSettings for a cell.
// The settings of one repeat draw alike, and each repeat draws anew.
func (p *Profile) KubeletsOf(cell sweep.Point) (on bool, settings apiext.KubeletSettings) {
	// An odd stride this large keeps one seed's repeats apart from its neighbours'.
	const stride = 0x9e3779b97f4a7c15
	k := p.Kubelets
	if k == nil {
		return false, settings
	}
	return true, apiext.KubeletSettings{
		Seed: p.Seed + stride*uint64(cell.Repeat), PullRate: k.PullRate.Value(), ImageSize: k.ImageSize.Value(), StartTime: k.StartTime.Duration,
	}
}

// PodOf returns a workload's template, annotated with what the workload says of its life. Its inner data is shared.
func (p *Profile) PodOf(w Workload) *corev1.Pod {
	pod := *p.Templates[w.Template]
	pod.Annotations = maps.Clone(pod.Annotations)
	if w.Lifetime != "" {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, apiext.LifetimeAnnotation, w.Lifetime)
	}
	if w.FailShare != nil {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, apiext.FailShareAnnotation, strconv.FormatFloat(*w.FailShare, 'g', -1, 64))
	}
	return &pod
}

func (l *loader) kubelets() {
	at := l.root.Key("kubelets")
	on := at.Exists()
	override(l, at, &on, "--kubelets", l.overrides.Kubelets)
	if !on {
		l.Kubelets = nil
		return
	}
	if l.Kubelets == nil {
		l.Kubelets = &Kubelets{}
	}
	bytes := func(at yamldoc.Value, field *resource.Quantity, byDefault int64, what string) {
		orDefault(at, field, *resource.NewQuantity(byDefault, resource.BinarySI))
		if field.CmpInt64(1<<20) < 0 || field.Cmp(maxAmount) > 0 {
			at.Problemf("%s is out of range: give %s, from 1Mi to %s", at.Text(), what, &maxAmount)
		}
	}
	bytes(at.Key("pullRate"), &l.Kubelets.PullRate, apiext.DefaultPullRate, "the bytes that a node pulls in a second")
	bytes(at.Key("imageSize"), &l.Kubelets.ImageSize, apiext.DefaultImageSize, "an image's size")
	if start := l.Kubelets.StartTime.Duration; start < 0 || start >= maxSchedule {
		at.Key("startTime").Problemf("%v is out of range: give 0s or more, and less than 24h", start)
	}
}

func (l *loader) needKubelets(lifetime yamldoc.Value) {
	switch {
	case l.Kubelets != nil:
	case l.overrides.Kubelets != nil:
		lifetime.Problemf("only kubelets end pods: leave out --kubelets=false, or remove this")
	default:
		lifetime.Problemf("only kubelets end pods: add kubelets: {} to the profile, or remove this")
	}
}

// checkBehavior checks what a template's annotations ask of kubelets.
func (l *loader) checkBehavior(annotations yamldoc.Value, pod *corev1.Pod) {
	behavior, bad := apiext.BehaviorOf(pod.Annotations)
	for _, annotation := range bad {
		annotations.Key(annotation.Key).Problemf("%v", annotation.Err)
	}
	if behavior.Lifetime != nil {
		l.needKubelets(annotations.Key(apiext.LifetimeAnnotation))
	}
	if behavior.AlreadyRunning {
		annotations.Key(apiext.AlreadyRunningAnnotation).Problemf("this skips the start that a run measures (the pods of cluster.placed get it anyway): remove it")
	}
}

func (l *loader) checkLife(at yamldoc.Value, w Workload) {
	lifetime, share := at.Key("lifetime"), at.Key("failShare")
	if lifetime.Exists() {
		if _, err := apiext.ParseSpan(w.Lifetime); err != nil {
			lifetime.Problemf("%v", err)
		} else {
			l.needKubelets(lifetime)
		}
	}
	switch template := l.Templates[w.Template]; {
	case w.FailShare == nil:
	case *w.FailShare < 0 || *w.FailShare > 1:
		share.Problemf("%v is out of range: give 0 to 1, such as 0.05", *w.FailShare)
	case !lifetime.Exists() && template != nil && !metav1.HasAnnotation(template.ObjectMeta, apiext.LifetimeAnnotation):
		share.Problemf("pods fail only at the end of a lifetime: give the workload one, or remove this")
	}
}
