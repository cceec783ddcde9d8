package tracefile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/podstorm/podstorm/internal/csvfile"
	"github.com/podstorm/podstorm/internal/textfile"
)

const mostResources = 16

var (
	ownColumns = []string{arrivalColumn, lifetimeColumn, workloadColumn}
	native     = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
)

// Read hands each row to visit, which must not keep its Requests. It returns what those are of, and the file's SHA-256.
func Read(path string, workloads []string, visit func(Row)) (resources []corev1.ResourceName, digest string, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, "", fmt.Errorf("%s: is not a plain file, and each cell reads it again: name one that is", path)
	}
	file, err := textfile.Open(path, csvfile.MaxBytes)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	hash := sha256.New()
	resources, err = read(path, io.TeeReader(file, hash), workloads, visit)
	return resources, hex.EncodeToString(hash.Sum(nil)), err
}

type reader struct {
	*csvfile.Table
	// A column that the file lacks is -1.
	arrival, lifetime, workload int
	requests                    []int
	resources                   []corev1.ResourceName
	workloads                   map[string]int
}

func read(name string, source io.Reader, workloads []string, visit func(Row)) ([]corev1.ResourceName, error) {
	table, err := csvfile.New(name, source, csvfile.Options{
		Known:       func(name string) bool { return slices.Contains(ownColumns, strings.ToLower(name)) },
		IfAmbiguous: "save the file with commas between the cells, and decimal points",
	})
	if err != nil {
		return nil, err
	}
	r := &reader{Table: table, workloads: map[string]int{}}
	for i, name := range workloads {
		r.workloads[name] = i
	}
	r.findColumns()
	rows, first, row := 0, time.Duration(0), Row{Requests: make([]int64, len(r.requests))}
	for r.Next() {
		at, given := r.Duration(r.arrival, int64(time.Second))
		if rows++; rows == 1 {
			first = at
		}
		switch {
		case !given:
			r.Refuse(r.arrival, "is empty: give the second at which the pod arrives")
		case at-first < row.At:
			r.Refuse(r.arrival, "%s comes before the row above: sort the rows by this column", r.Text(r.arrival))
		case rows > MaxRows:
			r.Refuse(-1, "a trace has at most %d pods: cut it here", MaxRows)
		}
		row.At = at - first
		if r.readPod(&row); r.Err() == nil {
			visit(row)
		}
	}
	if rows == 0 {
		r.Refuse(-1, "there is no row under the header: add one for each pod")
	}
	return r.resources, r.Err()
}

func (r *reader) findColumns() {
	names := make([]string, len(r.Header))
	for i, written := range r.Header {
		names[i] = strings.ToLower(written)
		name := corev1.ResourceName(names[i])
		if IsExtended(name) {
			name = corev1.ResourceName(written)
		}
		switch {
		case slices.Contains(names[:i], names[i]):
			r.Refuse(i, "appears twice: remove one")
		case slices.Contains(ownColumns, names[i]):
		case !slices.Contains(native, name) && !isExtendedName(written):
			r.Refuse(i, "is not arrival, lifetime, workload, cpu, memory, ephemeral-storage or a resource such as nvidia.com/gpu: remove it, or convert the file with loadgen import trace")
		case len(r.requests) == mostResources:
			r.Refuse(i, "a trace has at most %d resources: remove some", mostResources)
		default:
			r.requests, r.resources = append(r.requests, i), append(r.resources, name)
		}
		if r.Err() != nil {
			return
		}
	}
	r.arrival, r.lifetime, r.workload = slices.Index(names, arrivalColumn), slices.Index(names, lifetimeColumn), slices.Index(names, workloadColumn)
	switch {
	case r.arrival < 0:
		r.Refuse(-1, "there is no column %q: add it, or convert the file with loadgen import trace", arrivalColumn)
	case r.workload < 0 && len(r.workloads) > 1:
		r.Refuse(-1, "there is no column %q, and the profile has several: add it", workloadColumn)
	}
}

func isExtendedName(name string) bool {
	return len(content.IsPrefixedLabelKey("requests."+name)) == 0 && !strings.Contains(name, corev1.ResourceDefaultNamespacePrefix) &&
		!strings.HasPrefix(name, corev1.DefaultResourceRequestsPrefix)
}

func (r *reader) readPod(row *Row) {
	var given bool
	if row.Lifetime, given = r.Duration(r.lifetime, int64(time.Second)); !given {
		row.Lifetime = ForEver
	}
	if r.workload >= 0 {
		if row.Workload, given = r.workloads[r.Cell(r.workload)]; !given {
			r.Refuse(r.workload, "the profile has no workload %.60q: name one of its workloads, or add this one there", r.Cell(r.workload))
		}
	}
	for i, column := range r.requests {
		name, units, unit := r.resources[i], csvfile.Count, int64(1000)
		if inBytes(name) {
			units, unit = csvfile.Bytes, 1
		}
		row.Requests[i], _ = r.Amount(column, units, unit)
		if why := Implausible(name, row.Requests[i]); why != "" {
			r.Refuse(column, "%.40q %s: write it with its unit, such as 500m or 512Mi", r.Text(column), why)
		} else if IsExtended(name) && row.Requests[i]%1000 != 0 {
			r.Refuse(column, "%.40q is a fraction: an extended resource comes in whole units", r.Text(column))
		}
	}
}
