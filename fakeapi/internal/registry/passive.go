package registry

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	resourcev1 "k8s.io/api/resource/v1"
)

// passive kinds are stored, and mean nothing here. kube-scheduler does not
// start without listing the devices, and elects its leader with a lease.
var passive = []*Resource{
	{
		GroupVersion: coordinationv1.SchemeGroupVersion, Kind: "Lease", Plural: "leases", Namespaced: true,
		New: func() Object { return &coordinationv1.Lease{} },
	},
	{
		GroupVersion: resourcev1.SchemeGroupVersion, Kind: "ResourceClaim", Plural: "resourceclaims", AnswersWithDeleted: true, Namespaced: true,
		New: func() Object { return &resourcev1.ResourceClaim{} },
	},
	{
		GroupVersion: resourcev1.SchemeGroupVersion, Kind: "ResourceSlice", Plural: "resourceslices", AnswersWithDeleted: true,
		New: func() Object { return &resourcev1.ResourceSlice{} },
	},
	{
		GroupVersion: resourcev1.SchemeGroupVersion, Kind: "DeviceClass", Plural: "deviceclasses", AnswersWithDeleted: true,
		New: func() Object { return &resourcev1.DeviceClass{} },
	},
}
