// Command fakeapi serves a Kubernetes API on etcd.
package main

import (
	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/cli"
)

func main() { cli.Main(apiserver.Command()) }
