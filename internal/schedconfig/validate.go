package schedconfig

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// checkArgs validates the named plugin's arguments. at ends in a dot.
func (r *resolver) checkArgs(at, name string, given *builtinArgs) {
	switch args := given.WithDefaults(); name {
	case plugins.DefaultPreemption:
		percentage, absolute := *args.DefaultPreemption.MinCandidateNodesPercentage, *args.DefaultPreemption.MinCandidateNodesAbsolute
		r.within(at+"minCandidateNodesPercentage", int64(percentage), 0, 100)
		r.within(at+"minCandidateNodesAbsolute", int64(absolute), 0, math.MaxInt32)
		if percentage == 0 && absolute == 0 {
			r.refuse(at+"minCandidateNodesAbsolute", "is 0, and so is minCandidateNodesPercentage; raise one of them")
		}
	case plugins.DynamicResources:
		r.checkDynamicResources(at, given.dynamicResources)
	case plugins.InterPodAffinity:
		r.within(at+"hardPodAffinityWeight", int64(*args.InterPodAffinity.HardPodAffinityWeight), 0, 100)
	case plugins.NodeAffinity:
		r.checkAddedAffinity(at+"addedAffinity.", ptr.Deref(args.NodeAffinity.AddedAffinity, corev1.NodeAffinity{}))
	case plugins.NodeResourcesBalancedAllocation:
		r.checkBalanced(at+"resources", args.NodeResourcesBalancedAllocation.Resources)
	case plugins.NodeResourcesFit:
		r.checkIgnored(at, args.NodeResourcesFit)
		r.checkStrategy(at+"scoringStrategy.", args.NodeResourcesFit.ScoringStrategy)
	case plugins.PodTopologySpread:
		r.checkSpread(at, args.PodTopologySpread)
	case plugins.VolumeBinding:
		r.within(at+"bindTimeoutSeconds", *args.VolumeBinding.BindTimeoutSeconds, 0, maxSeconds)
		if len(args.VolumeBinding.Shape) > 0 {
			r.refuse(at+"shape", "needs the feature gate StorageCapacityScoring, which is off; remove it")
		}
	}
}

// checkDynamicResources is silent on the default, which every configuration that kube-scheduler writes holds.
func (r *resolver) checkDynamicResources(at string, args configv1.DynamicResourcesArgs) {
	if timeout := args.FilterTimeout; timeout != nil {
		r.warnIf(timeout.Duration != configv1.DynamicResourcesFilterTimeoutDefault, at+"filterTimeout", "pods with resource claims are refused")
		if timeout.Duration < 0 {
			r.refuse(at+"filterTimeout", "is negative; use 0s or more")
		}
	}
	if args.BindingTimeout != nil {
		r.refuse(at+"bindingTimeout", cameLater)
	}
}

func (r *resolver) checkAddedAffinity(at string, added corev1.NodeAffinity) {
	checkTerm := func(at string, term corev1.NodeSelectorTerm) {
		for i, requirement := range term.MatchExpressions {
			r.checkRequirement(fmt.Sprintf("%s.matchExpressions[%d]", at, i), corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}})
		}
		for i, requirement := range term.MatchFields {
			r.checkRequirement(fmt.Sprintf("%s.matchFields[%d]", at, i), corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{requirement}})
		}
	}
	for i, term := range ptr.Deref(added.RequiredDuringSchedulingIgnoredDuringExecution, corev1.NodeSelector{}).NodeSelectorTerms {
		checkTerm(fmt.Sprintf("%srequiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[%d]", at, i), term)
	}
	for i, preferred := range added.PreferredDuringSchedulingIgnoredDuringExecution {
		at := fmt.Sprintf("%spreferredDuringSchedulingIgnoredDuringExecution[%d].", at, i)
		r.within(at+"weight", int64(preferred.Weight), 0, math.MaxInt32)
		checkTerm(at+"preference", preferred.Preference)
	}
}

// checkRequirement takes a term of one requirement, so that the place is known.
func (r *resolver) checkRequirement(at string, term corev1.NodeSelectorTerm) {
	_, err := nodeaffinity.NewNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}})
	var all utilerrors.Aggregate
	if !errors.As(err, &all) {
		return
	}
	for _, err := range all.Errors() {
		if invalid, ok := errors.AsType[*field.Error](err); ok {
			r.refuse(at+path.Ext(invalid.Field), invalid.ErrorBody())
		} else {
			r.refuse(at, err.Error())
		}
	}
}

func (r *resolver) checkSpread(at string, args configv1.PodTopologySpreadArgs) {
	oneOf(r, at+"defaultingType", args.DefaultingType, configv1.SystemDefaulting, configv1.ListDefaulting)
	if args.DefaultingType == configv1.SystemDefaulting && len(args.DefaultConstraints) > 0 {
		r.refuse(at+"defaultingType", "must be List for defaultConstraints to apply; set it to that")
	}
	for i, c := range args.DefaultConstraints {
		at := fmt.Sprintf("%sdefaultConstraints[%d].", at, i)
		r.within(at+"maxSkew", int64(c.MaxSkew), 1, math.MaxInt32)
		r.within(at+"minDomains", int64(ptr.Deref(c.MinDomains, 1)), 1, math.MaxInt32)
		r.checkName(at+"topologyKey", c.TopologyKey, corev1.LabelTopologyZone)
		oneOf(r, at+"whenUnsatisfiable", c.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
		const honor, ignore = corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore
		oneOf(r, at+"nodeAffinityPolicy", ptr.Deref(c.NodeAffinityPolicy, honor), honor, ignore)
		oneOf(r, at+"nodeTaintsPolicy", ptr.Deref(c.NodeTaintsPolicy, ignore), honor, ignore)
		r.warnIf(len(c.MatchLabelKeys) > 0, at+"matchLabelKeys", "the selector comes from the pod's Services and owner")
		if c.LabelSelector != nil {
			r.refuse(at+"labelSelector", "comes from each pod's Services and owner; remove it")
		}
		if slices.ContainsFunc(args.DefaultConstraints[:i], func(other corev1.TopologySpreadConstraint) bool {
			return other.TopologyKey == c.TopologyKey && other.WhenUnsatisfiable == c.WhenUnsatisfiable
		}) {
			r.refuse(at+"topologyKey", fmt.Sprintf("%s already has a %s constraint; remove one", c.TopologyKey, c.WhenUnsatisfiable))
		}
	}
}

func (r *resolver) checkName(at, name, example string) bool {
	valid := len(content.IsLabelKey(name)) == 0
	if !valid {
		r.refuse(at, fmt.Sprintf("%q is no valid name; use one such as %s", name, example))
	}
	return valid
}

func oneOf[T ~string](r *resolver, at string, value T, choices ...T) {
	if slices.Contains(choices, value) {
		return
	}
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	found := fmt.Sprintf("is %q; ", value)
	if value == "" {
		found = "is missing; "
	}
	r.refuse(at, found+yamldoc.Suggest(string(value), words))
}
