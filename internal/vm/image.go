// Package vm builds a Debian desktop image, and runs it in QEMU so that the gateway is the only way in.
package vm

import (
	"bufio"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rfbgate/rfbgate/internal/process"
)

//go:embed build.sh
var buildScript string

// The image holds only packages. What rfbgate adds is copied in at each boot, so that an upgrade needs no new image.
// tiny-initramfs is there to keep out a generator that cannot run without root.
const desktopPackages = `linux-image-amd64 tiny-initramfs busybox-static kmod udev systemd-sysv dbus procps ca-certificates curl less nano
	xserver-xorg-core xserver-xorg-input-libinput x11-xkb-utils openbox tint2 at-spi2-core libglib2.0-bin gsettings-desktop-schemas
	fonts-dejavu-core adwaita-icon-theme librsvg2-common mousepad thunar gvfs xfce4-terminal`

// buildTools maps each program that is needed to its Debian package.
var buildTools = map[string]string{"mmdebstrap": "mmdebstrap", "fakeroot": "fakeroot", "fakechroot": "fakechroot", "mke2fs": "e2fsprogs", "qemu-img": "qemu-utils"}

// Image says which image is wanted, and where images are kept.
type Image struct {
	CacheDir, Mirror string
	Browser          bool
}

// findPrograms also looks in /usr/sbin, which is not on an ordinary user's PATH.
func findPrograms(packages map[string]string) error {
	var missing []string
	for program, name := range packages {
		_, err := exec.LookPath(program)
		if _, elsewhere := exec.LookPath("/usr/sbin/" + program); err != nil && elsewhere != nil {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return fmt.Errorf("programs are missing; on Debian or Ubuntu, run: sudo apt install %s", strings.Join(missing, " "))
	}
	return nil
}

// Ensure returns the image's folder, and builds it first if it is not cached.
func (i Image) Ensure(ctx context.Context, progress io.Writer) (string, error) {
	packages := strings.Fields(desktopPackages)
	if i.Browser {
		packages = append(packages, "chromium", "chromium-sandbox")
	}
	include := strings.Join(packages, ",")
	dir := filepath.Join(i.CacheDir, fmt.Sprintf("debian-12-%.6x", sha256.Sum256([]byte(include+buildScript))))
	if err := os.MkdirAll(i.CacheDir, 0o755); err != nil {
		return "", err
	}
	// A second `vm up` waits here for the first one's build.
	lock, err := os.Open(i.CacheDir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if runtime.GOARCH != "amd64" {
		return "", errors.New("the image can be built only on an amd64 machine")
	}
	if err := findPrograms(buildTools); err != nil {
		return "", err
	}
	building := dir + ".partial"
	if err := errors.Join(os.RemoveAll(building), os.Mkdir(building, 0o755)); err != nil {
		return "", err
	}
	defer os.RemoveAll(building)
	fmt.Fprintf(progress, "Building the guest image in %s. This happens once, and takes a few minutes.\n", dir)
	if err := build(ctx, building, include, i.Mirror, progress); err != nil {
		return "", err
	}
	return dir, os.Rename(building, dir)
}

// build shows the stages as they begin, and the end of all that was printed if one fails.
func build(ctx context.Context, dir, include, mirror string, progress io.Writer) error {
	const maxShown = 30
	output, printed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	command := exec.Command("sh", "-ec", buildScript, "build", include, mirror)
	command.Dir, command.Stdout, command.Stderr = dir, printed, printed
	running, err := process.Start(command)
	if printed.Close(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, running.Stop)()
	var last []string
	began, installed := time.Now(), 0
	for lines := bufio.NewScanner(output); lines.Scan(); {
		last = append(last[max(0, len(last)-maxShown):], lines.Text())
		stage, isStage := strings.CutPrefix(lines.Text(), "I: ")
		if strings.HasPrefix(stage, "Setting up ") {
			installed++
			stage, isStage = fmt.Sprintf("%d packages are set up", installed), installed%50 == 0
		}
		if isStage {
			fmt.Fprintf(progress, "%5.0f s  %.100s\n", time.Since(began).Seconds(), stage)
		}
	}
	if err := running.Wait(); err != nil {
		return fmt.Errorf("building the image: %v\n%s", err, strings.Join(last, "\n")) //nolint:errorlint // its exit status is not ours
	}
	return nil
}
