package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

var serviceColumns = []column{nameColumn, text("Type"), text("Cluster-IP"), text("External-IP"), text("Port(s)"), ageColumn, wide("Selector")}

func serviceRow(service *corev1.Service, age string) metav1.TableRow {
	spec := &service.Spec
	var ports []string
	for _, port := range spec.Ports {
		number := fmt.Sprint(port.Port)
		if port.NodePort > 0 {
			number += fmt.Sprint(":", port.NodePort)
		}
		ports = append(ports, number+"/"+string(port.Protocol))
	}
	return row(service.Name, spec.Type, orNone(spec.ClusterIP), externalAddresses(service), orNone(strings.Join(ports, ",")), age, labels.FormatLabels(spec.Selector))
}

func externalAddresses(service *corev1.Service) string {
	switch spec := &service.Spec; spec.Type {
	case corev1.ServiceTypeExternalName:
		return spec.ExternalName
	case corev1.ServiceTypeLoadBalancer:
		var addresses []string
		for _, ingress := range service.Status.LoadBalancer.Ingress {
			addresses = append(addresses, cmp.Or(ingress.IP, ingress.Hostname))
		}
		slices.Sort(addresses)
		return cmp.Or(strings.Join(append(addresses, spec.ExternalIPs...), ","), "<pending>")
	default:
		return orNone(strings.Join(spec.ExternalIPs, ","))
	}
}
