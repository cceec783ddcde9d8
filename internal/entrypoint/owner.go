package main

import (
	"cmp"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// becomeOwner gives up root for the owner of dir, whom Compose has no way to name.
func becomeOwner(dir string) error {
	var info unix.Stat_t
	if err := unix.Stat(dir, &info); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if os.Getuid() == 0 && info.Uid != 0 {
		if err := cmp.Or(syscall.Setgroups(nil), syscall.Setgid(int(info.Gid)), syscall.Setuid(int(info.Uid))); err != nil {
			return fmt.Errorf("become %d:%d, the owner of %s: %w: set PODSTORM_USER to UID:GID", info.Uid, info.Gid, dir, err)
		}
	}
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return fmt.Errorf("user %d cannot write to %s: %w: change the folder's mode, or PODSTORM_USER", os.Getuid(), dir, err)
	}
	return nil
}
