package main

// scene is a program and the views of it that are captured, once in each theme.
type scene struct {
	name string
	// heldOut marks the programs that the reader was not tuned on.
	heldOut bool
	// command is a shell line, run in the desktop's home with THEME set to light or dark.
	command string
	// menus are the titles in the menu bar to open, each for a frame of its own.
	menus []string
	// controls is how many the tree must show before the program counts as started.
	controls int
	// nudge clicks in the window first: until then, LibreOffice's tree is a menu bar's height off.
	nudge bool
}

var scenes = []scene{
	{name: "gtk3-widgets", command: "exec gtk3-widget-factory", controls: 20},
	{name: "gtk4-widgets", command: "GSK_RENDERER=cairo exec gtk4-widget-factory", controls: 20},
	{name: "mousepad", command: "exec mousepad --disable-server", menus: []string{"File", "Edit", "Search", "View", "Document"}, controls: 6},
	{name: "zenity-question", command: `exec zenity --question --text "Delete the 5 selected files for good?"`, controls: 2},
	{name: "zenity-entry", command: `exec zenity --entry --text "Name of the folder" --ok-label Create --extra-button "Not now"`, controls: 3},
	{
		name: "keepassxc", menus: []string{"Database", "Tools", "View", "Help"}, controls: 8,
		command: `printf '[General]\nUpdateCheckMessageShown=true\n[GUI]\nCheckForUpdates=false\nApplicationTheme=%s\n' $THEME >keepassxc.ini
			exec keepassxc --config keepassxc.ini`,
	},
	{
		name: "chromium", controls: 45,
		command: `exec chromium --no-sandbox --test-type --no-first-run --disable-gpu --disable-background-networking \
			--disable-component-update --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' --password-store=basic \
			--force-renderer-accessibility --user-data-dir=chromium-$THEME --start-maximized "file://$HOME/pages/shop.html#$THEME"`,
	},
	{name: "thunar", heldOut: true, command: "exec thunar pages", menus: []string{"File", "Edit", "View", "Go"}, controls: 8},
	{
		name: "writer", heldOut: true, menus: []string{"File", "Edit", "Insert", "Tools"}, controls: 30, nudge: true,
		command: `cp pages/letter.txt letter-$THEME.txt
			SAL_USE_VCLPLUGIN=gtk3 exec soffice -env:UserInstallation=file://$HOME/office-$THEME --norestore --nologo letter-$THEME.txt`,
	},
	{
		// The proxy is a closed port on loopback, which keeps Firefox's own requests on this host.
		name: "firefox", heldOut: true, controls: 35,
		command: `mkdir firefox-$THEME; cp pages/user.js firefox-$THEME
			GNOME_ACCESSIBILITY=1 exec firefox-esr --offline --profile firefox-$THEME "file://$HOME/pages/forum.html#$THEME"`,
	},
}
