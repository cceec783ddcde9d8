// Command entrypoint prepares a container of docker-compose.yml, and then becomes its command.
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
)

type settings struct {
	identity, data, ownerOf, meter string
	hosts                          []string
}

func main() {
	if os.Args[0] == meterName {
		log.Fatal(serveMeter())
	}
	var s settings
	cmd := &cobra.Command{
		Use:   "entrypoint [flags] COMMAND...",
		Short: "Prepare a container, and then become its command",
		Args:  cobra.MinimumNArgs(1),
		RunE:  func(_ *cobra.Command, command []string) error { return s.become(command) },
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&s.identity, "identity", "", "`folder` with the key and certificate that the containers share; the first to start makes it")
	flags.StringSliceVar(&s.hosts, "identity-hosts", nil, "`names` that the certificate is good for")
	flags.StringVar(&s.data, "clear", "", "`folder` to empty if it was filled under another identity")
	flags.StringVar(&s.ownerOf, "as-owner-of", "", "if started as root, run as the owner of this `folder`")
	flags.StringVar(&s.meter, "meter", "", "`address` that serves the command's CPU time and throttling to anyone")
	cli.Main(cmd)
}

func (s settings) become(command []string) error {
	if s.data != "" && s.identity == "" {
		return cli.WithCode(cli.BadInput, errors.New("--clear needs --identity, to tell one run from the next"))
	}
	if s.ownerOf != "" {
		if err := becomeOwner(s.ownerOf); err != nil {
			return err
		}
	}
	if s.identity != "" {
		identity, err := shareIdentity(s.identity, s.hosts)
		if err == nil && s.data != "" {
			err = clearUnlessOf(identity, s.data)
		}
		if err != nil {
			return err
		}
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	if s.meter != "" {
		if err := startMeter(s.meter); err != nil {
			return err
		}
	}
	return syscall.Exec(path, command, os.Environ())
}
