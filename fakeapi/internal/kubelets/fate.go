package kubelets

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/protofield"
)

// jobLifetime lets a Job complete whose pods state no lifetime.
const jobLifetime = time.Second

// fate is a pod's draws. It follows from the seed and the stored pod alone, so it is never kept.
type fate struct {
	start, life, stop           time.Duration
	ends, fails, alreadyRunning bool
	// complaint names the annotations that were ignored.
	complaint string
}

var (
	ownerKind = protofield.In[metav1.OwnerReference]("kind")
)

func (c *controller) fateOf(p *pod) fate {
	behavior, bad := apiext.ParseBehavior(func(key string) (string, bool) {
		value, found := protofield.Annotations.Lookup(p.stored, key)
		return string(value), found
	})
	_, namespace, name := p.key.Split()
	draws := drawsFor(c.settings.Seed, namespace, name)
	drawn := func(span *apiext.Span, draw float64, otherwise time.Duration) time.Duration {
		if span == nil {
			return otherwise
		}
		return span.Quantile(draw)
	}
	var complaints []string
	for _, annotation := range bad {
		complaints = append(complaints, fmt.Sprintf("%s is ignored: %v", annotation.Key, annotation.Err))
	}
	return fate{
		start:          drawn(behavior.StartTime, draws[0], c.settings.StartTime),
		life:           drawn(behavior.Lifetime, draws[1], jobLifetime),
		stop:           drawn(behavior.StopTime, draws[2], 0),
		fails:          draws[3] < behavior.FailShare,
		ends:           behavior.Lifetime != nil || p.belongsToJob(),
		alreadyRunning: behavior.AlreadyRunning,
		complaint:      strings.Join(complaints, "; "),
	}
}

func (p *pod) belongsToJob() bool {
	for owner := range protofield.Owners.Each(p.stored) {
		if string(ownerKind.Bytes(owner)) == "Job" {
			return true
		}
	}
	return false
}

// drawsFor returns independent numbers from 0 to below 1.
func drawsFor(seed uint64, namespace, name string) (draws [4]float64) {
	const mantissa = 53
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(make([]byte, 0, 128), seed), namespace+"/"+name...))
	for i := range draws {
		draws[i] = float64(binary.BigEndian.Uint64(sum[8*i:])>>(64-mantissa)) / (1 << mantissa)
	}
	return draws
}
