package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
)

// blockedPrograms is matched against a program's short name, executable and
// window class. One slip in any of them gives away every account or a whole disk.
var blockedPrograms = []struct {
	kind string
	// fragments count anywhere in a name once its punctuation is gone, which
	// covers "org.keepassxc.KeePassXC" and "KeePassXC-2.7.4.AppImage".
	fragments []string
	// words are too short or common for that, and count only as a whole part of a name.
	words []string
}{
	{
		"a password manager",
		strings.Fields(`keepass keeweb bitwarden goldwarden 1password onepassword lastpass dashlane nordpass protonpass roboform
			passbolt passwordsafe passwordmanager passwordstore passwordgorilla pwsafe qtpass gopass authpass lesspass
			buttercup keepersecurity gnomeworldsecrets otpclient authenticator yubioath`),
		strings.Fields(`enpass secrets padloc psono authy revelation fpm2 passmenu`),
	},
	{
		"a key ring or its prompt",
		strings.Fields(`keyring seahorse kwallet ksecret gcrprompt gcrviewer pinentry askpass kleopatra yubikeymanager`),
		strings.Fields(`gpa kgpg ykman`),
	},
	{
		"a disk tool",
		strings.Fields(`gparted qtparted gnomedisk diskutility palimpsest partitionmanager blivet kvpm veracrypt truecrypt zulucrypt
			zulumount balenaetcher unetbootin usbcreator usbimager imagewriter mediawriter mintstick rpiimager ventoy woeusb
			clonezilla rescuezilla calamares`),
		strings.Fields(`parted disks fdisk cfdisk gdisk cgdisk etcher popsicle testdisk ubiquity`),
	},
}

// blockedHosts are password managers that live on the web.
var blockedHosts = []string{
	"vault.bitwarden.com", "vault.bitwarden.eu", "my.1password.com", "my.1password.eu", "my.1password.ca",
	"app.dashlane.com", "app.nordpass.com", "pass.proton.me", "passwords.google.com",
}

var passwordSite = deny("blocked_page", "it goes to a password manager, which is always off limits")

// ruleUnknownApplication tells replay that the gateway had a helper.
const ruleUnknownApplication = "unknown_application"

// judgeBlocklist is layer 1. It reads nothing from the file.
func (p *Policy) judgeBlocklist(request *Request) action.Verdict {
	for _, target := range request.touched() {
		if kind := blockedKind(target); kind != "" && !request.switchesAway(target) {
			return deny("blocked_application", "%s is %s, which is always off limits", nameOf(target), kind)
		}
		// Otherwise stopping the helper would switch the blocklist off.
		if target.App == "" && !request.Blind {
			return deny(ruleUnknownApplication, "%s", strings.TrimSuffix("the application is unknown: "+target.Unresolved, ": "))
		}
	}
	command := orZero(request.Risk.Command)
	for _, program := range command.Programs {
		if kind := blockedKind(&action.Target{App: program}); kind != "" {
			return deny("blocked_application", "the line starts %s, which is always off limits", kind)
		}
	}
	for _, address := range append(slices.Clip(command.Addresses), request.Risk.Destination) {
		for ; address != nil; address = address.Wraps {
			if isPasswordPage(address) {
				return deny("blocked_page", "it leads to a password manager, which is always off limits")
			}
			if isDebugEndpoint(address, request.DebugPorts) {
				return debugEndpoint
			}
		}
	}
	if slices.ContainsFunc(p.pagesWorkedIn(request), func(page *action.Address) bool { return isDebugEndpoint(page, request.DebugPorts) }) {
		return debugEndpoint
	}
	if slices.ContainsFunc(p.pagesWorkedIn(request), isPasswordPage) {
		return deny("blocked_page", "the page is a password manager, which is always off limits")
	}
	return noObjection
}

func blockedKind(target *action.Target) string {
	for _, name := range namesOf(target) {
		words := strings.FieldsFunc(strings.ToLower(name), func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) })
		joined := strings.Join(words, "")
		for _, programs := range blockedPrograms {
			if slices.ContainsFunc(programs.fragments, func(fragment string) bool { return strings.Contains(joined, fragment) }) ||
				slices.ContainsFunc(words, func(word string) bool { return slices.Contains(programs.words, word) }) {
				return programs.kind
			}
		}
	}
	return ""
}

func isPasswordPage(address *action.Address) bool {
	switch address.Scheme {
	case "about":
		return strings.HasPrefix(strings.ToLower(address.Path), "logins") || strings.EqualFold(address.Path, "password-manager")
	case "chrome", "edge", "brave", "opera", "vivaldi":
		return address.Host == "password-manager" || slices.Contains(strings.Split(strings.ToLower(address.Path), "/"), "passwords")
	}
	return slices.Contains(blockedHosts, address.Host)
}

// namesOf lists what a program goes by. The window's title is not among them:
// an article about KeePass is no password manager.
func namesOf(target *action.Target) []string {
	names := make([]string, 0, 3)
	// Linux marks the executable of a program that was upgraded while it ran.
	_, executable := path.Split(strings.TrimSuffix(target.Exe, " (deleted)"))
	// Chromium puts its profile's path in brackets after the class.
	class, _, _ := strings.Cut(target.Class, " (")
	for _, name := range [...]string{target.App, executable, class} {
		if name != "" && !slices.ContainsFunc(names, func(seen string) bool { return strings.EqualFold(seen, name) }) {
			names = append(names, name)
		}
	}
	return names
}

func nameOf(target *action.Target) string {
	return plain(cmp.Or(append(namesOf(target), "an unidentified application")...))
}
