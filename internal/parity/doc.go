// Package parity tests that the engine decides as the real kube-scheduler does.
package parity
