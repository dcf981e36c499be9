package testenv

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// Browser is a web browser's command.
type Browser string

// The browsers.
const (
	Chromium Browser = "chromium"
	Firefox  Browser = "firefox-esr"
)

// AnyDebuggingPort is the flag for a debugging endpoint on a free port of loopback.
const AnyDebuggingPort = "--remote-debugging-port=0"

// StartBrowser opens a page in a maximized browser with a fresh profile, and
// waits until the page has been requested and the window has the focus. The
// browser reaches nothing but the site. Chromium's flags, if given, replace the one that forces its tree.
func (d *Desktop) StartBrowser(ctx context.Context, browser Browser, site *Site, url string, flags ...string) (*process.Process, error) {
	started, err := d.LaunchBrowser(browser, site, url, flags...)
	if err != nil {
		return nil, err
	}
	if _, err = site.Await(ctx, url); err == nil {
		err = d.awaitFocus(ctx, started)
	}
	if err != nil {
		started.Stop()
		return nil, fmt.Errorf("%s did not start: %w\n%s", browser, err, d.Output())
	}
	return started, nil
}

// LaunchBrowser is StartBrowser without the wait.
func (d *Desktop) LaunchBrowser(browser Browser, site *Site, url string, flags ...string) (*process.Process, error) {
	profile, err := os.MkdirTemp(d.Dir, "."+string(browser)+"-")
	if err != nil {
		return nil, err
	}
	argv, err := chromiumCommand(profile, site, flags)
	if browser == Firefox {
		argv, err = d.firefoxCommand(profile, site)
	}
	if err != nil {
		return nil, err
	}
	return d.Launch(append(argv, url)...)
}

// LaunchLoopbackChromium opens a page in a browser that has no proxy, and reaches only loopback.
func (d *Desktop) LaunchLoopbackChromium(url string) (*process.Process, error) {
	return d.Launch(slices.Concat([]string{string(Chromium), "--user-data-dir=" + filepath.Join(d.Dir, ".viewer"), "--start-maximized"}, quietChromium(), []string{url})...)
}

func (d *Desktop) awaitFocus(ctx context.Context, program *process.Process) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	return wait.Until(ctx, func() error {
		pid, err := d.Run("xdotool", "getactivewindow", "getwindowpid")
		if err == nil && pid != strconv.Itoa(program.Pid) {
			err = fmt.Errorf("process %s has the focus, expected %d", pid, program.Pid)
		}
		return err
	})
}

const chromiumPreferences = `{
	"browser": {"has_seen_welcome_page": true},
	"credentials_enable_service": false,
	"autofill": {"profile_enabled": false, "credit_card_enabled": false},
	"net": {"network_prediction_options": 2},
	"safebrowsing": {"enabled": false},
	"search": {"suggest_enabled": false},
	"translate": {"enabled": false},
	"default_search_provider_data": {"template_url_data": {
		"short_name": "Search", "keyword": "search.test", "url": "http://search.test/search?q={searchTerms}"}}
}`

func chromiumCommand(profile string, site *Site, flags []string) ([]string, error) {
	if len(flags) == 0 {
		flags = []string{"--force-renderer-accessibility"}
	}
	if site.secure.Load() != nil {
		flags = append(slices.Clip(flags), "--ignore-certificate-errors", "--test-type")
	}
	argv := slices.Concat([]string{
		string(Chromium), "--user-data-dir=" + profile, "--start-maximized", "--proxy-server=" + site.Address, "--proxy-bypass-list=<-loopback>",
	}, flags, quietChromium())
	return argv, writeFile(filepath.Join(profile, "Default", "Preferences"), chromiumPreferences)
}

// quietChromium returns the flags that keep it from asking questions and from reaching any other host.
func quietChromium() []string {
	flags := []string{
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen", "--password-store=basic",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
		"--disable-breakpad", "--disable-domain-reliability", "--metrics-recording-only", "--disable-gpu",
		"--disable-features=HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,Translate,OptimizationHints,MediaRouter",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox", "--test-type") // the second hides the warning about the first
	}
	return flags
}

func (d *Desktop) firefoxCommand(profile string, site *Site) ([]string, error) {
	preferences := geckoPreferences(site.Address)
	maps.Copy(preferences, map[string]any{
		"browser.aboutwelcome.enabled": false, "browser.preonboarding.enabled": false, "termsofuse.bypassNotification": true,
		"browser.shell.checkDefaultBrowser": false, "browser.startup.homepage_override.mstone": "ignore",
		"browser.startup.homepage": "about:blank", "browser.newtabpage.enabled": false, "browser.newtab.preload": false,
		"browser.newtabpage.activity-stream.feeds.topsites": false, "browser.topsites.contile.enabled": false,
		"browser.search.suggest.enabled": false, "browser.urlbar.speculativeConnect.enabled": false,
		"browser.urlbar.suggest.topsites": false, "browser.urlbar.quicksuggest.enabled": false,
		"browser.fixup.domainsuffixwhitelist.test": true, "browser.translations.enable": false, "browser.ml.enable": false,
		"browser.toolbars.bookmarks.visibility": "never", "sidebar.revamp": false, "browser.uitour.enabled": false,
		"dom.security.https_first": false, "dom.security.https_first_schemeless": false,
		"security.insecure_field_warning.contextual.enabled": false, "signon.rememberSignons": false,
		// Or it ignores input to a page for the first 100 ms.
		"dom.input_events.security.minTimeElapsedInMS": 0, "dom.input_events.security.minNumTicks": 0,
		"security.sandbox.warn_unprivileged_namespaces": false, "identity.fxaccounts.enabled": false,
	})
	return []string{string(Firefox), "--no-remote", "--profile", profile}, d.writeGeckoProfile(profile, "browser/content/browser", preferences)
}

// geckoPreferences sends every request of Firefox or Thunderbird to a loopback proxy, and switches off those that it makes by itself.
func geckoPreferences(proxy string) map[string]any {
	host, service, _ := net.SplitHostPort(proxy) // it came from a listener
	port, _ := strconv.Atoi(service)
	return map[string]any{
		"network.proxy.type": 1, "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false,
		"network.proxy.http": host, "network.proxy.http_port": port, "network.proxy.ssl": host, "network.proxy.ssl_port": port,
		"network.dns.forceResolve": host, "network.trr.mode": 5, "network.dns.disablePrefetch": true,
		"network.prefetch-next": false, "network.http.speculative-parallel-limit": 0, "network.manage-offline-status": false,
		"network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false,
		"datareporting.policy.dataSubmissionEnabled": false, "datareporting.healthreport.uploadEnabled": false,
		"datareporting.usage.uploadEnabled": false, "toolkit.telemetry.unified": false, "toolkit.telemetry.enabled": false,
		"app.update.enabled": false, "app.normandy.enabled": false, "extensions.update.enabled": false,
		"extensions.getAddons.cache.enabled": false, "extensions.systemAddon.update.enabled": false,
		"browser.safebrowsing.malware.enabled": false, "browser.safebrowsing.phishing.enabled": false,
		"browser.region.network.url": "", "dom.push.connection.enabled": false, "media.gmp-manager.updateEnabled": false,
	}
}

// writeGeckoProfile writes the preferences, and has the main window open maximized.
func (d *Desktop) writeGeckoProfile(profile, mainWindow string, preferences map[string]any) error {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(preferences)) {
		value, err := json.Marshal(preferences[name])
		if err != nil {
			return err
		}
		fmt.Fprintf(&script, "user_pref(%q, %s);\n", name, value)
	}
	if err := writeFile(filepath.Join(profile, "user.js"), script.String()); err != nil {
		return err
	}
	place := fmt.Sprintf(`{"screenX": "0", "screenY": "0", "width": "%d", "height": "%d", "sizemode": "maximized"}`, d.options.Width, d.options.Height)
	return writeFile(filepath.Join(profile, "xulstore.json"),
		fmt.Sprintf(`{"chrome://%s.xhtml": {"main-window": %[2]s, "messengerWindow": %[2]s}}`, mainWindow, place))
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
