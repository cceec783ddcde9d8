// Command dist builds the release archives. It packs and sums them itself, since tar and sha256sum differ between GNU and BSD.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
)

const sumsFile = "SHA256SUMS"

var (
	// A version goes into file names and the linker's flags.
	safeVersion  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+-]*$`)
	platformForm = regexp.MustCompile(`^[a-z0-9]+/[a-z0-9]+$`)
)

func main() {
	var version, out string
	cmd := &cobra.Command{
		Use:   "dist --stamp VERSION OS/ARCH...",
		Short: "Build an archive for each platform, from the checkout in the current folder",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, platforms []string) error {
			if err := check(version, platforms); err != nil {
				return cli.WithCode(cli.BadInput, err)
			}
			return release(cmd.Context(), out, version, platforms)
		},
	}
	cmd.Flags().StringVar(&version, "stamp", "", "`version` that the commands report")
	cmd.Flags().StringVar(&out, "out", "dist", "`folder` for the archives, which replace those that it has")
	cli.Main(cmd)
}

func check(version string, platforms []string) error {
	if !safeVersion.MatchString(version) {
		return fmt.Errorf("%q cannot be a version: use letters, digits and . _ + -, as in VERSION=v1.2.0", version)
	}
	for _, platform := range platforms {
		if !platformForm.MatchString(platform) {
			return fmt.Errorf("%q is no platform: give OS/ARCH, such as linux/amd64", platform)
		}
	}
	return nil
}

func release(ctx context.Context, out, version string, platforms []string) error {
	common, err := commonFiles()
	if err = errors.Join(err, prepare(out)); err != nil {
		return err
	}
	var sums strings.Builder
	for _, platform := range platforms {
		goos, goarch, _ := strings.Cut(platform, "/")
		programs, err := build(ctx, version, goos, goarch)
		if err != nil {
			return fmt.Errorf("build for %s: %w", platform, err)
		}
		folder := fmt.Sprintf("podstorm_%s_%s_%s", version, goos, goarch)
		archive, err := pack(folder, append(programs, common...))
		if err != nil {
			return err
		}
		path := filepath.Join(out, folder+".tar.gz")
		if err := os.WriteFile(path, archive, 0o666); err != nil {
			return err
		}
		fmt.Println(path)
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), filepath.Base(path))
	}
	return os.WriteFile(filepath.Join(out, sumsFile), []byte(sums.String()), 0o666)
}

// prepare leaves out without an earlier release, so that the sums cover every archive there.
func prepare(out string) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(out)
	for _, entry := range entries {
		if name := entry.Name(); name == sumsFile || strings.HasPrefix(name, "podstorm_") && strings.HasSuffix(name, ".tar.gz") {
			err = errors.Join(err, os.Remove(filepath.Join(out, name)))
		}
	}
	return err
}
