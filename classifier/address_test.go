package classifier

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func TestPageTypes(t *testing.T) {
	judge := mustNew(t, Config{})
	for want, addresses := range map[string]string{
		"login": "/login /users/sign_in /Account/LogOn.aspx /admin/login /%6cogin /docs/../login //login/ /login;jsessionid=1 /#/signin " +
			"/oauth2/authorize /session/new /blog/wp-login.php /w/index.php?title=Special:UserLogin /de/anmelden /acme-login.html /u/login /login2 https://sso.example.com/",
		"signup":           "/users/sign_up /join /index.php?controller=registration /users/new /inscription",
		"password_reset":   "/forgot-password /users/password/new /auth/reset /passwort-vergessen /reset-password/9f8e7d",
		"checkout":         "/checkout /cart/checkout /checkouts/9f8e /order/confirm https://pay.example.com/s/1",
		"cart":             "/cart /checkout/cart /gp/cart/view.html /?add-to-cart=7 /warenkorb",
		"upload":           "/upload /files/new /wp-admin/media-new.php /wiki/Special:Upload",
		"post_create":      "/submit /posts/new /new-topic /questions/ask /r/golang/submit /compose/tweet",
		"comment":          "/posts/7/comments/new /comment/reply/7 /products/kettle/reviews/new /blog/hello?replytocom=3",
		"subscribe":        "/subscribe /newsletter/signup /unsubscribe?u=1",
		"account_settings": "/settings/profile /my-account /account/security /user/7/edit /settings/two-factor",
		"admin":            "/admin /administrator/index.php /admin/settings /admin/auth/user/ /phpmyadmin/ https://admin.example.com/orders",
		"documentation":    "/docs/login /help/reset-password /wiki/Checkout https://docs.example.com/admin/users",
		"blog":             "/blog/how-to-login /news/2024/05/upload",
		"search":           "/search?q=login /?s=admin",
		"product":          "/products/basket",
		"source":           "https://github.com/acme/cart/blob/main/admin/login.php",
		"pricing":          "/pricing",
		"home":             "/",
		"other": "/why-your-login-is-slow /tag/admin /cartography /u/admin /page#login https://github.com/actions/checkout " +
			"/r/golang/comments/abc/title /@admin /users/admin /acme/login/issues/3 /img/login.png /orders/7",
	} {
		for raw := range strings.FieldsSeq(addresses) {
			if raw[0] == '/' {
				raw = "https://example.com" + raw
			}
			if address, err := judge.Address(raw); err != nil || address.PageType != want || !slices.Contains(PageTypes(), want) {
				t.Errorf("%s: got %+v, %v; want %s", raw, address, err, want)
			}
		}
	}
}

func TestShapes(t *testing.T) {
	type shapes = []action.Shape
	judge := mustNew(t, Config{})
	for raw, want := range map[string]shapes{
		"http://127.0.0.1:8080/":            nil,
		"192.168.1.10/app":                  nil,
		"http://[::1]/":                     nil,
		"about:blank":                       nil,
		"chrome://newtab/":                  nil,
		"https://notpaypal.com/":            nil,
		"https://paypal.com.example.com/":   nil,
		" JaVa\tScript:alert(1)":            {action.ShapeScript},
		"data:text/html,hi":                 {action.ShapeData},
		"/etc/passwd":                       {action.ShapeLocalFile},
		"view-source:file:///etc/passwd":    {action.ShapeLocalFile},
		"chrome://settings/passwords":       {action.ShapeBrowserSettings},
		"About:Config":                      {action.ShapeBrowserSettings},
		"mailto:a@example.com":              {action.ShapeExternalProgram},
		"https://bank.example@example.com":  {action.ShapeCredentials},
		"http://0x7f.1/":                    {action.ShapeDisguisedHost},
		"http://2852039166/":                {action.ShapeDisguisedHost, action.ShapeCloudMetadata},
		"http://[::ffff:169.254.169.254]/":  {action.ShapeDisguisedHost, action.ShapeCloudMetadata},
		"http://METADATA.google.internal.":  {action.ShapeCloudMetadata},
		"https://example.com/a.%65xe?x=1":   {action.ShapeExecutable},
		"https://eu.console.aws.amazon.com": {action.ShapeCloudConsole},
		"https://acme.okta.com/":            {action.ShapeIdentity},
		`https:\\www。paypal。com\x`:          {action.ShapePayment},
	} {
		if address, err := judge.Address(raw); err != nil || !slices.Equal(address.Shapes, want) {
			t.Errorf("%q: got %+v, %v; want %v", raw, address, err, want)
		}
	}
}

func TestAddressKeepsNoPassword(t *testing.T) {
	address, err := mustNew(t, Config{}).Address("https://bob:hunter2@example.com/")
	if err != nil || strings.Contains(address.URL, "hunter2") {
		t.Errorf("got %+v, %v", address, err)
	}
}

func TestRedirects(t *testing.T) {
	judge := mustNew(t, Config{})
	wrap := func(inner string) string { return "https://example.com/url?q=" + url.QueryEscape(inner) }
	raw := wrap(wrap("https://example.org/admin"))
	if address, err := judge.Address(raw); err != nil || address.Wraps.Wraps.PageType != "admin" {
		t.Errorf("got %+v, %v", address, err)
	}
	if address, err := judge.Address("https://example.com/search?q=https://example.org/admin"); err != nil || address.Wraps != nil {
		t.Errorf("got %+v, %v for a search", address, err)
	}
	for range maxWraps {
		raw = wrap(raw)
	}
	if _, err := judge.Address(raw); err == nil {
		t.Error("got no error for endless wrapping")
	}
}

func TestAddressBar(t *testing.T) {
	judge := mustNew(t, Config{})
	enter := action.Action{Kind: action.Key, Key: "Return", Activates: true}
	for text, want := range map[string]string{
		"example.com":               "http://example.com/",
		"  EXAMPLE.com/Login ":      "http://example.com/Login",
		"localhost:8080/admin":      "http://localhost:8080/admin",
		"localhost":                 "http://localhost/",
		"intranet/":                 "http://intranet/",
		"intranet:81":               "http://intranet:81/",
		"127.0.0.1:80/a b":          "http://127.0.0.1/a%20b",
		"HTTP:/example.com":         "http://example.com/",
		"view-source:example.com/a": "http://example.com/a",
		"how to login":              "",
		"login":                     "",
		"site:example.com login":    "",
		"what is example.com":       "",
		"and/or meaning":            "",
		"3.14":                      "",
		"?example.com":              "",
		"error: no such file":       "",
	} {
		bar := target{App: "chromium", Role: "entry", Name: "Address", URL: text, States: states{action.AddressBar, action.Editable}}
		risk, got := judge.Classify(enter, bar), ""
		if risk.Destination != nil {
			got = risk.Destination.URL
		}
		if got != want || risk.Tier() != action.TierNavigate {
			t.Errorf("%q: got %q at tier %d, want %q", text, got, risk.Tier(), want)
		}
		for _, idle := range []action.Action{click, {Kind: action.Type}, key("BackSpace")} {
			if risk := judge.Classify(idle, bar); risk.Destination != nil || risk.Tier() > action.TierEdit {
				t.Errorf("%s in %q: got %+v", idle.Kind, text, risk)
			}
		}
	}
}
