package moving

import (
	"strings"

	"github.com/podstorm/podstorm/internal/profile"
)

// group is the pods of one source: a workload of the storm, a template of placed pods, a Deployment or a step.
type group struct {
	name, template string
	storm, perNode bool
	// deployment is nil for pods that nothing replaces.
	deployment *deployment

	// namespace and unseen, the pods yet to show, are for a step's pods.
	namespace string
	unseen    int
	// unbound counts the pods that wait for a node, and untried those of them without a verdict.
	unbound, untried int
}

// short counts the pods that have not come that far. One that is deleted has.
func (g *group) short(of profile.Milestone) int {
	switch of {
	case profile.Created:
		return g.unseen
	case profile.Attempted:
		return g.unseen + g.untried
	}
	return g.unseen + g.unbound
}

type groups struct {
	workloads, placed map[string]*group
	deployments       []*deployment
	deployed          map[string]*deployment
	// own has every pod that the stage has created, and broods the groups of createPods steps.
	own    map[objectName]*group
	broods []*group
	// strangers are for the audit to find, and residents the perNode pods of nodes that joined.
	strangers, residents *group
}

func newGroups(p *profile.Profile) groups {
	g := groups{
		workloads: map[string]*group{}, placed: map[string]*group{}, deployed: map[string]*deployment{}, own: map[objectName]*group{},
		strangers: &group{name: "unknown"}, residents: &group{name: "per node", perNode: true},
	}
	for _, w := range p.Workloads {
		g.workloads[w.Name] = &group{name: w.Name, template: w.Template, storm: true}
	}
	for _, placement := range p.Cluster.Placed {
		name := placement.Template
		if g.placed[name] == nil {
			g.placed[name] = &group{name: name, template: name, perNode: true}
		}
		g.placed[name].perNode = g.placed[name].perNode && placement.PerNode > 0
	}
	for _, written := range p.Deployments {
		d := newDeployment(written)
		g.deployments, g.deployed[written.Name] = append(g.deployments, d), d
	}
	return g
}

// groupOf takes the value of the pod's profile.DeploymentLabel. It wants the lock.
func (s *Stage) groupOf(pod objectName, deploymentLabel string) *group {
	if g := s.own[pod]; g != nil {
		return g
	}
	if slot, is := s.options.Storm.SlotOf(pod.Namespace, pod.Name); is {
		return s.workloads[s.options.Storm.Workload(slot).Name]
	}
	if end := strings.LastIndex(pod.Name, "-placed"); end > 0 && s.placed[pod.Name[:end]] != nil {
		return s.placed[pod.Name[:end]]
	}
	if d := s.deployed[deploymentLabel]; d != nil {
		return d.group
	}
	return s.strangers
}
