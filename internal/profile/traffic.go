package profile

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

const maxNetworks = 20

// Traffic says who calls whom, for a model of where the calls would go.
type Traffic struct {
	Calls    []Call             `json:"calls"`
	Networks map[string]Network `json:"networks,omitempty"`
}

// Call is the traffic from some pods to a Service.
type Call struct {
	// From is the name of a workload, a deployment or a placed template. The pods of all that have it call.
	From string `json:"from"`
	// To is NAME or NAMESPACE/NAME.
	To string `json:"to"`
	// Weight is its share of all calls.
	Weight int `json:"weight"`
}

// Network has the latency that each path adds to a call.
type Network struct {
	SameNode  metav1.Duration `json:"sameNode"`
	SameZone  metav1.Duration `json:"sameZone"`
	CrossZone metav1.Duration `json:"crossZone"`
	// Sidecar is what a mesh's proxies add to every call, at both ends together.
	Sidecar metav1.Duration `json:"sidecar,omitzero"`
}

// ServiceOf returns the Service that one of p's calls goes to.
func (p *Profile) ServiceOf(call Call) *corev1.Service { return p.servicesNamed(call.To)[0] }

func (p *Profile) servicesNamed(name string) (found []*corev1.Service) {
	for service := range objectsOf[*corev1.Service](p) {
		if name == service.Name || name == path.Join(service.Namespace, service.Name) {
			found = append(found, service)
		}
	}
	return found
}

func (l *loader) traffic() {
	if l.Traffic == nil {
		return
	}
	at := l.root.Key("traffic")
	if list := at.Key("calls"); someEntries(list, len(l.Traffic.Calls), "{from: web, to: api}") {
		callers, seen := l.callerNames(), map[string]bool{}
		for i := range l.Traffic.Calls {
			entry, call := list.Index(i), &l.Traffic.Calls[i]
			oneOf(entry.Key("from"), "workload, deployment or placed template", call.From, callers)
			orDefault(entry.Key("weight"), &call.Weight, 1)
			within(entry.Key("weight"), call.Weight, 1, maxTotalWeight)
			if service := l.calledService(entry.Key("to"), call.To); service != nil {
				checkRouting(entry.Key("to"), service)
				checkUnique(entry, call.From+" to "+path.Join(service.Namespace, service.Name), seen, "list it once, with the sum of the weights")
			}
		}
	}
	if n := len(l.Traffic.Networks); n > maxNetworks {
		at.Key("networks").Problemf("has %d entries: keep it to %d", n, maxNetworks)
		return
	}
	for name, entry := range at.Key("networks").Entries() {
		checkNetwork(entry, name, l.Traffic.Networks[name])
	}
}

func (l *loader) callerNames() []string {
	names := map[string]bool{}
	for _, workload := range l.Workloads {
		names[workload.Name] = true
	}
	for _, deployment := range l.Deployments {
		names[deployment.Name] = true
	}
	for _, placement := range l.Cluster.Placed {
		names[placement.Template] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func (l *loader) calledService(at yamldoc.Value, name string) *corev1.Service {
	found := l.servicesNamed(name)
	if len(found) == 1 {
		return found[0]
	}
	var choices []string
	for service := range objectsOf[*corev1.Service](l.Profile) {
		if strings.Contains(name, "/") {
			choices = append(choices, path.Join(service.Namespace, service.Name))
		} else {
			choices = append(choices, service.Name)
		}
	}
	switch {
	case len(found) > 1:
		at.Problemf("several namespaces have a Service %q: write one as %s/%s", name, found[0].Namespace, found[0].Name)
	case len(choices) == 0:
		at.Problemf("must name a Service, and objects has none: add one, with a selector for the pods that answer")
	default:
		oneOf(at, "Service", name, choices)
	}
	return nil
}

// checkRouting refuses a Service whose calls the model would send the wrong way.
func checkRouting(at yamldoc.Value, service *corev1.Service) {
	spec := service.Spec
	if len(spec.Selector) == 0 || spec.Type == corev1.ServiceTypeExternalName {
		at.Problemf("the Service %s selects no pods: give it a selector, and a type other than ExternalName", service.Name)
	}
	if policy := spec.InternalTrafficPolicy; policy != nil {
		oneOf(at, "internalTrafficPolicy", string(*policy), []string{string(corev1.ServiceInternalTrafficPolicyCluster), string(corev1.ServiceInternalTrafficPolicyLocal)})
	}
	if distribution := spec.TrafficDistribution; distribution != nil {
		oneOf(at, "trafficDistribution", *distribution, []string{corev1.ServiceTrafficDistributionPreferSameZone, corev1.ServiceTrafficDistributionPreferSameNode, "PreferClose"})
	}
	for _, key := range []string{corev1.AnnotationTopologyMode, corev1.DeprecatedAnnotationTopologyAwareHints} {
		if strings.EqualFold(service.Annotations[key], "auto") {
			at.Problemf("the Service %s has the annotation %s, whose routing is not modelled: use trafficDistribution: PreferSameZone instead", service.Name, key)
		}
	}
}

func checkNetwork(at yamldoc.Value, name string, network Network) {
	checkSafeName(at, name)
	for _, hop := range []struct {
		key  string
		cost metav1.Duration
	}{{"sameNode", network.SameNode}, {"sameZone", network.SameZone}, {"crossZone", network.CrossZone}, {"sidecar", network.Sidecar}} {
		if hop.key != "sidecar" {
			needs(at.Key(hop.key), "what that path adds to a call, such as 100us")
		}
		if hop.cost.Duration < 0 || hop.cost.Duration > time.Minute {
			at.Key(hop.key).Problemf("%v is out of range: give 0s to 1m", hop.cost.Duration)
		}
	}
}
