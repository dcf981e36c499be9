package policy

import (
	"net/netip"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func TestRequests(t *testing.T) {
	open := load(t, `hosts: {deny: [corp.example.com, 192.0.2.0/24]}
prohibitions: [{name: no wiki, match: {destination.host: wiki.example.com}}, {name: no paying, match: {risk.operation: navigate}}]`)
	closed := load(t, "hosts: {allow: [example.com/docs]}")
	for _, row := range []struct {
		policy   *Policy
		url      string
		hostOnly bool
		want     string
	}{
		{open, "http://example.com/a.png?x=1", false, "allow"},
		{open, "http://example.com/checkout", false, "deny"},
		{open, "https://A.Corp.Example.com.:8443/", true, "deny hosts.deny"},
		{open, "http://192.0.2.9/", false, "deny hosts.deny"},
		{open, "https://wiki.example.com:443/", true, "deny"},
		{open, "http://169.254.169.254/latest", false, "deny"},
		{closed, "http://example.com/docs/a", false, "allow"},
		{closed, "http://example.com/other", false, "deny"},
		{closed, "https://example.com:443/", true, "allow"},
		{closed, "https://example.org:443/", true, "deny"},
	} {
		if _, verdict := row.policy.DecideRequest("default", action.Request{URL: row.url, HostOnly: row.hostOnly}, testTime); !fits(verdict, row.want) {
			t.Errorf("%s: got %+v, want %s", row.url, verdict, row.want)
		}
	}
	for ip, allowed := range map[string]bool{"192.0.2.1": false, "100.100.100.200": false, "198.51.100.1": true} {
		if verdict := open.DecideResolved(netip.MustParseAddr(ip)); verdict.Decision.Allows() != allowed {
			t.Errorf("%s: got %+v", ip, verdict)
		}
	}
}
