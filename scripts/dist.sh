#!/bin/sh
# Builds an archive and a Debian package of each program into dist/, for this machine's processor.
# VERSION overrides the version, which is otherwise the nearest tag, or 0.0.0 with the commit.
set -eu
cd "$(dirname "$0")/.."
umask 022

version=${VERSION:-$(git describe --tags --match 'v[0-9]*' 2>/dev/null || echo "0.0.0+git$(git log -1 --format=%cd.%h --date=format:%Y%m%d)")}
version=${version#v}
dpkg --validate-version "$version"
arch=$(dpkg --print-architecture)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf dist
mkdir dist

# stage PROGRAM CGO: lays the program out under $work/PROGRAM/usr.
stage() {
	usr=$work/$1/usr
	CGO_ENABLED=$2 go build -trimpath -ldflags "-s -w -X github.com/rfbgate/rfbgate/internal/program.release=$version" -o "$usr/bin/" "./cmd/$1"
	for place in "bash bash-completion/completions/$1" "zsh zsh/vendor-completions/_$1" "fish fish/vendor_completions.d/$1.fish"; do
		"$usr/bin/$1" completion "${place% *}" | install -D -m 644 /dev/stdin "$usr/share/${place#* }"
	done
	install -D -m 644 LICENSE "$usr/share/doc/$1/copyright"
	# The licences of the Go modules that are linked in.
	CGO_ENABLED=$2 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' "./cmd/$1" | sort -u | while read -r module dir; do
		printf '\n==== %s\n\n' "$module"
		find "$dir" -maxdepth 1 -type f \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
	done >"$usr/share/doc/$1/third-party-licences"
}

# pack PROGRAM DESCRIPTION [CONTROL LINE...]
pack() {
	name=$1 description=$2
	shift 2
	tar -C "$work/$name" --owner 0 --group 0 --transform "s|^usr|$name-$version|" -czf "dist/${name}_${version}_linux_$arch.tar.gz" usr
	mkdir -p "$work/$name/DEBIAN"
	printf '%s\n' "Package: $name" "Version: $version" "Architecture: $arch" "Maintainer: rfbgate" "Section: net" "Priority: optional" \
		"Installed-Size: $(du -sk "$work/$name" | cut -f1)" "$@" "Description: $description" >"$work/$name/DEBIAN/control"
	dpkg-deb --root-owner-group -Zgzip --build "$work/$name" dist >/dev/null
}

stage rfbgate-guest 0
pack rfbgate-guest "tells an rfbgate gateway what is under the pointer" "Recommends: dbus, at-spi2-core"

stage rfbgate 1
cp -r README.md docs examples "$usr/share/doc/rfbgate/"
cp internal/console/web/novnc/LICENSE.txt "$usr/share/doc/rfbgate/noVNC-licence"
install -D -m 644 packaging/rfbgate.service "$usr/lib/systemd/system/rfbgate.service"
install -D -m 755 packaging/postinst "$work/rfbgate/DEBIAN/postinst"
install -D /dev/null "$work/debian/control" # dpkg-shlibdeps wants one
libraries=$(cd "$work" && dpkg-shlibdeps -O rfbgate/usr/bin/rfbgate 2>/dev/null)
pack rfbgate "filtering VNC gateway between a computer-use agent and a desktop" \
	"Depends: ${libraries#*=}, tesseract-ocr-eng, passwd" "Recommends: rfbgate-guest, $(scripts/packages.sh --list demo | sed 's/ /, /g')"

(cd dist && sha256sum -- * >"$work/sums" && mv "$work/sums" SHA256SUMS)
ls dist
