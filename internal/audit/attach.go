package audit

import (
	"fmt"
	"slices"
)

const overAttachLimit kind = "over attach limit"

// attachment is a volume that a scheduler counts against its driver's limit.
type attachment struct {
	driver, handle string
	// exclusive says that no other pod has asked for the claim, so this one's binding added it to the node.
	exclusive bool
}

// attachObjection counts what the last decision to add a volume to the node had to count.
// A pod that adds none passes even on a node that is over its limit.
func attachObjection(b binding) string {
	w := b.pod.window()
	for _, added := range b.attachmentsOf(b.pod) {
		if !added.exclusive {
			continue
		}
		highest := 0
		limited := entry(b.storage.limits, b.pod.node.name).throughout(w, func(limits *attachLimits) bool {
			limit, limited := (*limits)[added.driver]
			highest = max(highest, limit)
			return limited
		})
		if !limited {
			continue
		}
		if count := b.attached(added.driver); count > highest {
			return fmt.Sprintf("that makes %d volumes of %s, which allows %d there", count, added.driver, highest)
		}
	}
	return ""
}

func (b binding) attached(driver string) int {
	handles := map[string]bool{}
	for _, p := range append(slices.Collect(b.neighbours(attachFilter)), b.pod) {
		attachments := slices.DeleteFunc(b.attachmentsOf(p), func(a attachment) bool { return a.driver != driver })
		if p.arrived <= b.pod.window().from || slices.ContainsFunc(attachments, func(a attachment) bool { return a.exclusive }) {
			for _, a := range attachments {
				handles[a.handle] = true
			}
		}
	}
	return len(handles)
}

// attachmentsOf leaves out what a scheduler might have put down to another driver, or to none.
func (b binding) attachmentsOf(p *pod) (attachments []attachment) {
	w := b.pod.window()
	for _, c := range p.claims {
		latest := c.states.latest()
		if latest == nil {
			continue
		}
		volume := entry(b.storage.volumes, latest.volume).latest()
		if volume == nil || volume.driver == "" {
			continue
		}
		certain := true
		for state := range c.states.during(w) {
			if state == nil {
				// No pod is decided while its claim is missing.
				certain = certain && p.arrived > w.from
			} else {
				certain = certain && b.storage.countsFor(volume.driver, state, w)
			}
		}
		if certain {
			attachments = append(attachments, attachment{volume.driver, volume.handle, c.mentions == 1})
		}
	}
	return attachments
}

// countsFor says whether a claim counts for the driver. Until its volume is known, its class decides.
func (s *storage) countsFor(driver string, state *claimState, w window) bool {
	byClass := entry(s.classes, state.class).throughout(w, func(class *classState) bool { return class.provisioner == driver })
	for volume := range entry(s.volumes, state.volume).during(w) {
		if volume == nil && !byClass || volume != nil && volume.driver != driver {
			return false
		}
	}
	return true
}
