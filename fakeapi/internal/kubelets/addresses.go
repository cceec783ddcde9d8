package kubelets

import (
	"encoding/binary"
	"hash/crc32"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
)

const (
	podNetwork, podAddresses   = 10 << 24, 1 << 24
	nodeNetwork, nodeAddresses = 100<<24 | 64<<16, 1 << 22
)

// addressPool hands out the pod network in turn, passing over what is in use. 0 is no address.
type addressPool struct {
	taken map[uint32]struct{}
	last  uint32
}

func (a *addressPool) take() uint32 {
	for range podAddresses {
		a.last = a.last%(podAddresses-2) + 1
		if _, taken := a.taken[podNetwork+a.last]; !taken {
			break
		}
	}
	a.taken[podNetwork+a.last] = struct{}{}
	return podNetwork + a.last
}

// keep takes the address that a pod already has.
func (a *addressPool) keep(text string) uint32 {
	parsed, err := netip.ParseAddr(text)
	if err != nil || !parsed.Is4() {
		return 0
	}
	address := binary.BigEndian.Uint32(parsed.AsSlice())
	a.taken[address] = struct{}{}
	return address
}

func (a *addressPool) free(address uint32) { delete(a.taken, address) }

func dotted(address uint32) string {
	var octets [4]byte
	binary.BigEndian.PutUint32(octets[:], address)
	return netip.AddrFrom4(octets).String()
}

// addressOf makes one up from the name of a node that has none, which saves a write for each node.
func addressOf(node *corev1.Node) string {
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			return address.Address
		}
	}
	return dotted(nodeNetwork + crc32.ChecksumIEEE([]byte(node.Name))%nodeAddresses)
}
