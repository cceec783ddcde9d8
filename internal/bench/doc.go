// Package bench holds the benchmarks behind make bench, which set Podstorm beside
// kube-apiserver and kube-scheduler, and run it large and long. Each fails short of its target.
package bench
