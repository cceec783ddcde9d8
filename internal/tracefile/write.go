package tracefile

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Writer writes a trace. The names of workloads and resources never need quotes.
type Writer struct {
	out       *bufio.Writer
	workloads []string
	resources []corev1.ResourceName
}

// NewWriter writes the header. Flush must follow, and returns any error.
func NewWriter(out io.Writer, workloads []string, resources []corev1.ResourceName) *Writer {
	w := &Writer{bufio.NewWriter(out), workloads, resources}
	header := arrivalColumn + "," + lifetimeColumn + "," + workloadColumn
	for _, name := range resources {
		header += "," + string(name)
	}
	_, _ = w.out.WriteString(header + "\n")
	return w
}

// Write adds a row.
func (w *Writer) Write(row Row) {
	line := append(appendSeconds(w.out.AvailableBuffer(), row.At), ',')
	if row.Lifetime != ForEver {
		line = appendSeconds(line, row.Lifetime)
	}
	line = append(append(line, ','), w.workloads[row.Workload]...)
	for i, name := range w.resources {
		line = appendAmount(append(line, ','), name, row.Requests[i])
	}
	_, _ = w.out.Write(append(line, '\n'))
}

// Flush ends the file.
func (w *Writer) Flush() error { return w.out.Flush() }

func appendSeconds(line []byte, d time.Duration) []byte {
	line = strconv.AppendInt(line, int64(d/time.Second), 10)
	point := len(line)
	// A leading 1 keeps the fraction's zeros, and its place is the point's.
	line = strconv.AppendInt(line, int64(time.Second+d%time.Second), 10)
	line[point] = '.'
	return bytes.TrimSuffix(bytes.TrimRight(line, "0"), []byte("."))
}

func appendAmount(line []byte, name corev1.ResourceName, amount int64) []byte {
	unit, suffix := int64(1), ""
	switch {
	case amount == 0:
		return line
	case inBytes(name) && amount%(1<<20) == 0:
		unit, suffix = 1<<20, "Mi"
	case inBytes(name):
	case amount%1000 == 0:
		unit = 1000
	default:
		suffix = "m"
	}
	return append(strconv.AppendInt(line, amount/unit, 10), suffix...)
}
