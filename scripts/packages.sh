#!/bin/sh
# Installs the missing system packages of the named groups on Debian and Ubuntu, and lists them elsewhere.
set -eu

packages_of() {
	case $1 in
	build) echo g++ libtesseract-dev libleptonica-dev tesseract-ocr-eng ;;
	demo) echo tigervnc-standalone-server dbus at-spi2-core openbox python3-gi gir1.2-gtk-3.0 fonts-dejavu-core ;;
	test) echo xvfb x11vnc tigervnc-viewer xdotool x11-utils x11-xserver-utils imagemagick adwaita-icon-theme \
		mousepad thunar gvfs zenity xterm xfce4-terminal xclip less nano vim-tiny chromium keepassxc python3-pyatspi websockify curl flake8 mypy \
		qemu-system-x86 qemu-utils ;;
	vm) echo qemu-system-x86 qemu-utils mmdebstrap fakeroot fakechroot e2fsprogs ;;
	dist) echo dpkg-dev git ;;
	web) echo npm ;;
	apps) echo firefox-esr thunderbird libreoffice-writer libreoffice-calc libreoffice-impress libreoffice-gtk3 \
		gimp libgail-common libatk-adaptor vlc vlc-plugin-qt gtk-3-examples gtk-4-examples tint2 gnome-shell \
		git python3-pyqt5 gir1.2-gtk-4.0 wmctrl \
		php-cli php-cgi dokuwiki socat novnc gvncviewer libvncserver-dev libsasl2-dev ;;
	*) echo "unknown group of packages: $1" >&2 && exit 2 ;;
	esac
}

if [ "$1" = --list ]; then
	packages_of "$2"
	exit
fi

if ! command -v go >/dev/null; then
	echo "Go is missing. Install Go 1.26 or later from https://go.dev/dl/." >&2
	exit 1
fi

wanted=$(for group; do packages_of "$group"; done)
if ! command -v apt-get >/dev/null; then
	echo "Make sure that your system's equivalents of these Debian packages are installed:" $wanted
	exit 0
fi

missing=
for package in $wanted; do
	dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
