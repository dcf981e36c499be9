package session

import "errors"

// Switches are the environment variables that make each toolkit publish its
// accessibility tree.
var Switches = []string{
	"NO_AT_BRIDGE=0",                     // GTK 3; container images often set it to 1
	"GTK_MODULES=gail:atk-bridge",        // GTK 2
	"GSK_RENDERER=cairo",                 // GTK 4 may never register under its GL renderer
	"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", // Qt
	"GNOME_ACCESSIBILITY=1",              // Firefox, Thunderbird
	"ACCESSIBILITY_ENABLED=1",            // Chromium, Electron
	"SAL_USE_VCLPLUGIN=gtk3",             // LibreOffice
}

// ErrWayland refuses a session in which the helper could see only some windows, and would name the wrong ones.
var ErrWayland = errors.New("this is a Wayland session, in which one program cannot ask what another shows; " +
	"choose an Xorg session at the login screen, or set WaylandEnable=false in /etc/gdm3/custom.conf")
