package policy

import (
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

// held reads "METHOD type URL verb...". A URL that starts with a slash is at example.com.
func held(text string) action.Request {
	words := strings.Fields(text)
	if strings.HasPrefix(words[2], "/") {
		words[2] = "https://example.com" + words[2]
	}
	return action.Request{Method: words[0], Type: action.RequestType(words[1]), URL: words[2], Verbs: words[3:], DebugPorts: []int{9222}}
}

func checkHeld(t *testing.T, p *Policy, role string, rows map[string]string) {
	t.Helper()
	for request, want := range rows {
		if got := p.DecideHeld(role, held(request), testTime, nil); !fits(got.Verdict, want) || got.Covered {
			t.Errorf("%s: got %+v, want %s", request, got.Verdict, want)
		}
	}
}

func TestOrdinaryRequestsPass(t *testing.T) {
	rows := map[string]string{}
	for _, request := range []string{
		"GET navigation /blog/how-to-delete-a-branch", "GET navigation /search?q=checkout", "POST navigation /search", "POST fetch /api/search",
		"GET asset /static/login.js", "GET asset /icons/delete.svg", "GET asset /uploads/2024/photo.jpg", "GET asset https://js.stripe.com/v3/",
		"GET asset https://accounts.google.com/gsi/client", "GET fetch /api/cart", "GET fetch /comments?post=7", "GET fetch /api/v1/admin/status",
		"POST fetch /collect?page=/checkout", "POST fetch /api/orders/search", "POST fetch /graphql", "PUT fetch /api/drafts/7",
		"DELETE fetch /api/drafts/7", "POST fetch /lib/exe/ajax.php", "OPTIONS fetch /api/items/7", "GET other /favicon.ico",
		"GET navigation /out?url=https://example.org/checkout", "GET fetch http://localhost:8080/json",
	} {
		rows[request] = "allow"
	}
	checkHeld(t, Default(), "default", rows)
}

func TestRequestsThatCommitOrReachASensitivePage(t *testing.T) {
	checkHeld(t, Default(), "default", map[string]string{
		"GET navigation /checkout": "deny page_types.checkout", "GET frame /login": "deny page_types.login",
		"GET fetch /cart/add?id=7": "deny page_types.cart", "POST navigation /doku.php login": "deny page_types.login",
		"POST fetch /account/delete": "deny", "DELETE fetch /api/projects/7": "confirm", "POST fetch /index.php deletePage": "confirm",
		"POST fetch /api/transfers": "confirm", "POST fetch /api/messages": "confirm", "GET asset /items/7/delete": "confirm",
		"GET other /setup.exe": "confirm url_shapes.executable", "POST fetch https://checkout.stripe.com/v1/tokens": "deny",
		"GET asset http://169.254.169.254/latest/": "deny url_shapes.cloud_metadata", "GET navigation http://[": "deny unresolved",
		"GET fetch http://localhost:9222/json": "deny debugging_endpoint", "GET asset http://0x7f.1:9222/": "deny debugging_endpoint",
	})
	checkHeld(t, load(t, "roles: {clerk: {capabilities: [all], without: delete}}"), "clerk", map[string]string{"DELETE fetch /api/projects/7": "deny"})
}

func TestHostsAndRulesApplyToRequests(t *testing.T) {
	p := load(t, `hosts: {allow: [example.com], deny: [ads.example.net]}
prohibitions: [{name: read only, match: {destination.host: example.com, action.method: [PUT, PATCH]}}]`)
	checkHeld(t, p, "default", map[string]string{
		"GET asset https://cdn.example.org/a.js": "allow", "GET asset https://ads.example.net/a.js": "deny hosts.deny",
		"GET fetch https://cdn.example.org/a": "deny hosts.allow", "GET frame https://cdn.example.org/": "deny hosts.allow",
		"PATCH fetch /api/notes/7": "deny prohibitions.read only", "GET fetch /api/notes/7": "allow",
	})
}

func TestAPressCoversOnlyTheRequestThatItForetold(t *testing.T) {
	for _, c := range []struct {
		label, request string
		covered        bool
	}{
		{"Delete project", "DELETE fetch /api/projects/7", true}, {"Post comment", "POST fetch /api/comments", true},
		{"Pay now", "POST navigation /checkout/pay", true}, {"Send", "POST fetch /api/messages", true},
		{"Send", "DELETE fetch /api/projects/7", false}, {"Post comment", "POST fetch /api/transfers", false},
		{"Send", "POST navigation /login", false}, {"Delete project", "POST fetch /admin/users/delete", false},
		{"Pay now", "GET navigation /checkout", false}, {"Read more", "POST fetch /api/messages", false},
		{"Send", "POST fetch http://169.254.169.254/send", false},
	} {
		press := Default().Classifier().Classify(click, on("https://example.com/", "push button", c.label))
		if got := Default().DecideHeld("default", held(c.request), testTime, &press); got.Covered != c.covered || got.Verdict.Decision.Allows() {
			t.Errorf("%q, then %s: got %+v, covered %t", c.label, c.request, got.Verdict, got.Covered)
		}
	}
}

func TestInputToABrowserWithNoRequestCheck(t *testing.T) {
	const page = "https://example.com/"
	checked, plain, lost := on(page, "push button", "Next", action.RequestsHeld), on(page, "push button", "Next"), on(page, "push button", "Next", action.LinkLost)
	for mode, wants := range map[string][3]string{
		"auto": {"allow", "allow", "deny request_check"}, "required": {"allow", "deny request_check", "deny request_check"}, "off": {"allow", "allow", "allow"},
	} {
		check(t, load(t, "request_check: "+mode), "default", []row{
			{click, checked, wants[0]}, {click, plain, wants[1]}, {click, lost, wants[2]}, {click, button("mousepad", "Bold"), "allow"},
		})
	}
}
