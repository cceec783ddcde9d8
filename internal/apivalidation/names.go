package apivalidation

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	apimachineryvalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// The is functions accept exactly what apimachinery's regular expressions do,
// at a fraction of the cost. Whatever they refuse goes to apimachinery for its message.

func isDNSLabel(s string) bool { return len(s) <= content.DNS1123LabelMaxLength && isDNSWord(s) }

func isDNSSubdomain(s string) bool {
	for word := range strings.SplitSeq(s, ".") {
		if !isDNSWord(word) {
			return false
		}
	}
	return len(s) <= content.DNS1123SubdomainMaxLength
}

func isDNSWord(s string) bool {
	for i := range len(s) {
		if !isLowerOrDigit(s[i]) && (s[i] != '-' || i == 0 || i == len(s)-1) {
			return false
		}
	}
	return s != ""
}

func isLabelKey(s string) bool {
	prefix, name, prefixed := strings.Cut(s, "/")
	if !prefixed {
		return s != "" && isLabelValue(s)
	}
	return isDNSSubdomain(prefix) && name != "" && isLabelValue(name)
}

func isLabelValue(s string) bool {
	for i := range len(s) {
		b := s[i]
		innerPunctuation := (b == '-' || b == '_' || b == '.') && i > 0 && i < len(s)-1
		if !isLowerOrDigit(b) && (b < 'A' || b > 'Z') && !innerPunctuation {
			return false
		}
	}
	return len(s) <= content.LabelValueMaxLength
}

func isLowerOrDigit(b byte) bool { return 'a' <= b && b <= 'z' || '0' <= b && b <= '9' }

func (c *checker) dnsLabel(at path, s string) {
	if !isDNSLabel(s) {
		invalid(c, at, s, validation.IsDNS1123Label(s)...)
	}
}

func (c *checker) dnsSubdomain(at path, s string) {
	if !isDNSSubdomain(s) {
		invalid(c, at, s, validation.IsDNS1123Subdomain(s)...)
	}
}

func (c *checker) labelKey(at path, s string) {
	if !isLabelKey(s) {
		invalid(c, at, s, content.IsLabelKey(s)...)
	}
}

func (c *checker) labelValue(at path, s string) {
	if !isLabelValue(s) {
		invalid(c, at, s, content.IsLabelValue(s)...)
	}
}

func (c *checker) labels(at path, labels map[string]string) {
	for key, value := range labels {
		c.labelKey(at, key)
		c.labelValue(at, value)
	}
}

// metadata checks an object whose name is a DNS subdomain.
func (c *checker) metadata(meta *metav1.ObjectMeta, namespaced bool) {
	if !isPlainMetadata(meta, namespaced) {
		c.namedMetadata(meta, namespaced, apimachineryvalidation.NameIsDNSSubdomain)
	}
}

func (c *checker) namedMetadata(meta *metav1.ObjectMeta, namespaced bool, checkName apimachineryvalidation.ValidateNameFunc) {
	c.add(apimachineryvalidation.ValidateObjectMeta(meta, namespaced, checkName, c.root("metadata").Path)...)
}

// pathSegmentName is the rule for the kinds that have none of their own.
func pathSegmentName(name string, _ bool) []string { return content.IsPathSegmentName(name) }

// isPlainMetadata says that meta is valid, and uses only the common fields.
func isPlainMetadata(meta *metav1.ObjectMeta, namespaced bool) bool {
	for key, value := range meta.Labels {
		if !isLabelKey(key) || !isLabelValue(value) {
			return false
		}
	}
	for key := range meta.Annotations {
		if !isLabelKey(key) {
			return false
		}
	}
	return isDNSSubdomain(meta.Name) &&
		(namespaced && isDNSLabel(meta.Namespace) || !namespaced && meta.Namespace == "") &&
		meta.GenerateName == "" && meta.Generation >= 0 &&
		len(meta.OwnerReferences)+len(meta.Finalizers)+len(meta.ManagedFields) == 0 &&
		apimachineryvalidation.ValidateAnnotationsSize(meta.Annotations) == nil
}
