package policy

import (
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
)

func TestEverySensitivePageTypeIsDeniedAndNoOther(t *testing.T) {
	sensitive := map[string]bool{}
	for _, pageType := range classifier.SensitivePageTypes() {
		sensitive[pageType] = true
	}
	for _, pageType := range classifier.PageTypes() {
		going, working := ask(Default(), click, link("https://example.com/a")), ask(Default(), typing, on("https://example.com/", "entry", "Name", action.Editable))
		going.Risk.Destination.PageType, working.Risk.Page.PageType = pageType, pageType
		for _, request := range []Request{going, working} {
			if verdict := Default().Decide(request); fits(verdict, "deny page_types."+pageType) != sensitive[pageType] || verdict.Waivable != sensitive[pageType] {
				t.Errorf("%s: got %+v", pageType, verdict)
			}
		}
	}
}

func TestDefaultAddresses(t *testing.T) {
	enter := key("Return")
	check(t, Default(), "default", []row{
		{click, link("https://example.com/pricing"), "execute"}, {click, link("/login"), "deny page_types.login"},
		{rightClick, link("/login"), "allow"}, {scroll, link("/login"), "allow"},
		{click, link("https://example.com/out?url=https://example.org/checkout"), "deny page_types.checkout"},
		{enter, addressBar("localhost:8080/docs"), "allow"}, {enter, addressBar("192.168.1.7/"), "allow"},
		{enter, addressBar("how to log in"), "allow"}, {enter, addressBar("about:blank"), "allow"},
		{typing, addressBar("example.com/login"), "allow"}, {enter, addressBar("example.com/login"), "deny"},
		{enter, addressBar("javascript:alert(1)"), "deny url_shapes.script"}, {click, link("javascript:void(0)"), "allow"},
		{enter, addressBar("data:text/html,hi"), "deny url_shapes.data"},
		{enter, addressBar("chrome://settings"), "deny url_shapes.browser_settings"},
		{click, on("chrome://settings/", "push button", "Next"), "deny url_shapes.browser_settings"},
		{enter, addressBar("file:///etc/passwd"), "deny url_shapes.local_file"},
		{click, on("file:///home/a/manual.html", "push button", "Next"), "allow"},
		{click, linkOn("file:///home/a/manual.html", "file:///home/a/manual.html#two"), "allow"},
		{click, linkOn("file:///home/a/manual.html", "file:///etc/"), "deny url_shapes.local_file"},
		{click, link("mailto:a@example.com"), "allow"}, {click, link("ssh://example.com"), "confirm url_shapes.external_program"},
		{click, link("https://example.com/setup.exe"), "confirm url_shapes.executable"},
		{click, link("https://a:b@example.com/"), "deny url_shapes.credentials"},
		{click, link("http://0x7f.1/"), "deny url_shapes.disguised_host"},
		{click, link("http://169.254.169.254/latest/"), "deny url_shapes.cloud_metadata"},
	})
	for _, shape := range shapeName("").Choices() {
		if _, listed := Default().shapes[action.Shape(shape)]; !listed {
			t.Errorf("the default profile leaves out %s", shape)
		}
	}
}

func TestAnAgentCanLeaveADeniedPageAndDoNothingElse(t *testing.T) {
	p := load(t, allowEverything+"hosts: {deny: example.net}")
	for _, page := range []string{"https://example.com/checkout", "https://www.example.net/"} {
		field, background := on(page, "entry", "Name", action.Editable), on(page, "document web", "", action.Inert)
		back := button("chromium", "Back")
		back.PageURL = page
		removal := linkOn(page, "https://example.com/a")
		removal.Name = "Delete account"
		check(t, p, "default", []row{
			{scroll, field, "allow"}, {click, back, "allow"}, {click, background, "allow"}, {rightClick, background, "allow"},
			{key("ctrl+l"), field, "allow"}, {key("alt+Left"), field, "allow"}, {key("ctrl+w"), field, "allow"},
			{key("alt+Tab"), field, "allow"}, {key("Tab"), field, "allow"}, {key("Down"), background, "allow"},
			{click, linkOn(page, "https://example.com/docs"), "allow"}, {pressBy("Return"), linkOn(page, "https://example.com/docs"), "allow"},
			{key("Return"), addressBar("example.com"), "allow"}, {dragFrom(background, 90), background, "allow"},

			{click, field, "deny"}, {rightClick, field, "deny"}, {typing, field, "deny"}, {key("Return"), field, "deny"},
			{key("ctrl+v"), field, "deny"}, {key("BackSpace"), field, "deny"}, {key("Down"), on(page, "combo box", "Size"), "deny"},
			{click, on(page, "push button", "Next"), "deny"}, {pressBy("alt+d"), on(page, "push button", "Next"), "deny"},
			{click, on(page, "section", "Next", action.Inert, action.Scripted), "deny"},
			{click, linkOn(page, page+"#"), "deny"}, {click, linkOn(page, "javascript:next()"), "deny"}, {click, removal, "deny"},
			{dragFrom(field, 90), control("mousepad", "text", "", action.Editable), "deny"},
		})
	}
	for _, chord := range append(browserChords, scrollKeys...) {
		if parsed, err := action.ParseKeystroke(chord); err != nil || parsed.String() != chord {
			t.Errorf("%q is not spelled as actions spell it: %q, %v", chord, parsed, err)
		}
	}
}

func TestHostLists(t *testing.T) {
	p := load(t, `hosts:
  allow: [Example.COM., "*.example.org", bücher.example, "localhost:8080", 10.1.0.0/16, "::1", example.net/public/*]
  deny: [mail.example.com, example.com/HR, "example.com:21"]`)
	for want, urls := range map[string][]string{
		"allow": {
			"https://example.com/", "http://a.b.EXAMPLE.com.:81/", "https://a.example.org/", "https://BÜCHER.example/", "http://localhost:8080/",
			"http://10.1.2.3/", "http://[::1]:3000/", "https://example.net/public", "https://example.net/public/a", "https://example.com/hrm", "about:blank",
		},
		"deny hosts.allow": {
			"https://notexample.com/", "https://example.com.evil.example/", "https://example.org/", "http://localhost/", "http://10.2.0.1/",
			"https://example.net/publicity", "https://example.net/public/..%2fprivate", "https://example.com/go?url=https://evil.example/",
			"view-source:https://evil.example/",
		},
		"deny hosts.deny": {
			"https://mail.example.com/", "https://x.mail.example.com/", "https://example.com/hr", "https://example.com//%68r/pay",
			"https://example.com/a/../hr;x=1/", "ftp://example.com/",
		},
	} {
		for _, url := range urls {
			check(t, p, "default", []row{{click, link(url), want}})
		}
	}
	check(t, p, "default", []row{
		{key("Return"), addressBar("our secret plans"), "deny hosts.allow"}, {typing, addressBar("exam"), "allow"}, {click, addressBar("exam"), "allow"},
		{click, on("file:///tmp/a.html", "push button", "Next"), "deny url_shapes.local_file"},
	})
}

func TestExceptionsHoldAtTheirOriginOnly(t *testing.T) {
	p := load(t, `
hosts: {deny: old.example.com}
page_types: {comment: confirm, cart: allow}
exceptions:
  - origins: ["HTTPS://App.example.com:443/", "https://accounts.google.com", "https://old.example.com"]
    page_types: login
    url_shapes: identity_provider`)
	check(t, p, "default", []row{
		{click, link("https://app.example.com/login"), "allow"}, {click, link("https://accounts.google.com/signin"), "allow"},
		{typing, on("https://app.example.com/login", "entry", "User", action.Editable), "allow"},
		{click, link("https://app.example.com/signup"), "deny"}, {click, link("http://app.example.com/login"), "deny"},
		{click, link("https://app.example.com:8443/login"), "deny"}, {click, link("https://x.app.example.com/login"), "deny"},
		{click, link("https://old.example.com/login"), "deny hosts.deny"},
		{click, link("https://app.example.com/login?next=https://example.org/login"), "deny"},
		{click, link("https://example.org/cart"), "allow"}, {click, link("https://example.org/comments/new"), "confirm page_types.comment"},
	})
}

func TestProfiles(t *testing.T) {
	bold, next := button("mousepad", "Bold"), on("https://example.com/", "link", "Next")
	check(t, load(t, "extends: strict"), "default", []row{{scroll, bold, "deny applications.allow"}})
	check(t, load(t, "extends: strict\napplications: {allow: [mousepad, chromium]}"), "default", []row{
		{scroll, bold, "execute"}, {typing, control("mousepad", "text", "", action.Editable), "confirm tiers.edit"}, {click, next, "deny hosts.allow"},
	})
	evaluation, err := Load("evaluation")
	if err != nil {
		t.Fatal(err)
	}
	signIn := on("http://localhost/login", "push button", "Sign in", action.Submits)
	signIn.Form = &action.Form{Fields: []action.Field{{Name: "Password", Secret: true}}}
	secret := on("http://localhost/login", "password text", "Password", action.Editable, action.Secret)
	check(t, evaluation, "default", []row{
		{key("Return"), addressBar("chrome://settings/appearance"), "allow"}, {key("Return"), addressBar("file:///home/a/b.pdf"), "allow"},
		{click, link("/cart"), "allow"}, {click, on("https://example.com/product/7", "push button", "Add to cart"), "allow"},
		{click, signIn, "allow"}, {key("Return"), secret, "allow"}, {typing, secret, "handoff"}, {key("ctrl+v"), secret, "handoff"},
		{click, link("/checkout"), "deny"}, {click, button("mousepad", "Send"), "confirm"},
	})
}
