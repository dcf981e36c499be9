package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/testenv"
)

func TestEgress(t *testing.T) {
	t.Parallel()
	r, seen := newRig(t, testenv.Options{}), make(chan string, 16)
	note := http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { seen <- request.Method + " " + request.RequestURI })
	plain, secure := httptest.NewServer(note), httptest.NewTLSServer(note)
	defer plain.Close()
	defer secure.Close()
	proxy := orFail(testenv.FreeAddress())(r)
	r.withGate(withAPI, "--egress", proxy, r.policy("hosts: {deny: [denied.localhost]}"))
	curl := func(args ...string) string {
		output, _ := r.desktop.Command(append([]string{"curl", "-sSk", "-w", "%{http_code}", "--noproxy", "", "--proxy", proxy}, args...)...).CombinedOutput()
		return string(output)
	}
	for address, want := range map[string]string{
		plain.URL + "/checkout":         "refused, since it goes to",
		"http://denied.localhost/":      "denied.localhost",
		"https://www.denied.localhost/": "",
		r.stateFile("api.url"):          "the gateway's own ports",
		"http://" + r.gate.Address:      "the gateway's own ports",
		"https://" + strings.Replace(r.desktop.VNCAddress, "127.0.0.1", "host.internal", 1): "",
	} {
		if got := curl(address); !strings.Contains(got, want) || !strings.Contains(got, "403") {
			t.Errorf("%s: got %q, expected 403 with %q", address, got, want)
		}
	}
	curl(plain.URL + "/docs?q=a;b")
	curl(secure.URL+"/search", "--data", "q=1")
	orFail(r.desktop.Run("curl", "-s", plain.URL+"/checkout"))(r)
	if got := []string{<-seen, <-seen, <-seen}; !slices.Equal(got, []string{"GET /docs?q=a;b", "POST /search", "GET /checkout"}) {
		t.Errorf("the server saw %q", got)
	}
	r.awaitRecord("refused", "/checkout")
	r.awaitRecord("relayed", "/docs")
}
