package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/testenv"
)

func (r *rig) stateFile(name string) string {
	return strings.TrimSpace(string(orFail(os.ReadFile(filepath.Join(r.gate.State, name)))(r)))
}

// sign follows the Standard Webhooks specification.
func (r *rig) sign(id, timestamp, body string) string {
	mac := hmac.New(sha256.New, orFail(base64.StdEncoding.DecodeString(strings.TrimPrefix(r.stateFile("webhook.secret"), "whsec_")))(r))
	mac.Write([]byte(id + "." + timestamp + "." + body))
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func TestOnlyOperatorsCanAnswer(t *testing.T) {
	t.Parallel()
	type delivery struct {
		header http.Header
		body   string
	}
	deliveries, failed := make(chan delivery, 10), false
	receiver := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if body, _ := io.ReadAll(request.Body); failed {
			deliveries <- delivery{request.Header, string(body)}
		} else {
			failed = true
			reply.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer receiver.Close()
	issuer := httptest.NewTLSServer(nil)
	defer issuer.Close()
	r, address := newRig(t, testenv.Options{}), orFail(testenv.FreeAddress())(t)
	encode := func(kind string, der []byte) string {
		return r.file(kind, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	r.asking("--webhook", receiver.URL, "--console", address, "--console-cert", encode("CERTIFICATE", issuer.Certificate().Raw),
		"--console-key", encode("PRIVATE KEY", orFail(x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey))(t)))
	expect := func(want int, method, path, body string, header ...string) {
		t.Helper()
		request := orFail(http.NewRequest(method, "https://"+address+path, strings.NewReader(body)))(t)
		for ; len(header) > 0; header = header[2:] {
			request.Header.Set(header[0], header[1])
		}
		response := orFail(issuer.Client().Do(request))(t)
		defer response.Body.Close()
		if response.StatusCode != want || !strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s %s %.80s: got %s, expected %d", method, path, body, response.Status, want)
		}
	}
	receive := func(kind string) (body string, request approval.Request) {
		var got delivery
		select {
		case got = <-deliveries:
		case <-time.After(30 * time.Second):
			t.Fatalf("no %s came", kind)
		}
		message := struct {
			Type string
			Data *approval.Request
		}{Data: &request}
		r.must(json.Unmarshal([]byte(got.body), &message))
		if message.Type != kind || got.header.Get("Webhook-Signature") != r.sign(got.header.Get("Webhook-Id"), got.header.Get("Webhook-Timestamp"), got.body) {
			t.Fatalf("got %+v", got)
		}
		return got.body, request
	}

	r.askToSend()
	requested, request := receive("approval.requested")
	allow, owner := "/api/approvals/"+request.ID+"/allow", "Bearer "+r.stateFile("console.token")
	former := r.cli("operators", "add", "former")
	r.cli("operators", "remove", "Former")
	for _, credential := range []string{"", "Bearer ", "Bearer " + former, "Bearer " + r.stateFile("webhook.secret"), r.stateFile("console.token")} {
		expect(401, "POST", allow, "", "Authorization", credential)
		expect(401, "GET", "/api/log", "", "Authorization", credential)
	}
	expect(405, "GET", allow, "", "Authorization", owner)
	expect(403, "POST", allow, "", "Authorization", owner, "Origin", "https://other.test")
	expect(403, "POST", allow, "", "Authorization", owner, "Sec-Fetch-Site", "same-site")
	expect(400, "POST", allow, `{"always": {"max_use": 1}}`, "Authorization", owner)
	expect(400, "POST", allow, strings.Repeat(" ", 20_000), "Authorization", owner)
	upgrade := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="}
	expect(401, "GET", "/api/screen", "", upgrade...)
	upgrade = append(upgrade, "Sec-WebSocket-Protocol", "binary, token."+hex.EncodeToString([]byte(r.stateFile("console.token"))))
	expect(101, "GET", "/api/screen", "", upgrade...)
	expect(403, "GET", "/api/screen", "", append(upgrade, "Origin", "https://other.test")...)

	r.cli("operators", "add", "chat")
	answer := func(want int, age time.Duration, signed, sent string) {
		t.Helper()
		timestamp := fmt.Sprint(time.Now().Add(-age).Unix())
		expect(want, "POST", "/webhook", sent, "Webhook-Id", "1", "Webhook-Timestamp", timestamp, "Webhook-Signature", "v1,old "+r.sign("1", timestamp, signed))
	}
	yes := fmt.Sprintf(`{"id": %q, "decision": "allow", "operator": "Chat"}`, request.ID)
	stranger := strings.Replace(yes, "Chat", "former", 1)
	answer(401, 0, strings.Replace(yes, "allow", "deny", 1), yes)
	answer(401, time.Hour, yes, yes)
	answer(401, 0, stranger, stranger)
	answer(400, 0, requested, requested)
	r.awaitFired()
	answer(200, 0, yes, yes)
	answer(404, 0, yes, yes)
	r.awaitFired("Send")
	if _, ended := receive("approval.ended"); ended.Outcome != action.Approved || ended.DecidedBy[0] != (action.Decider{Name: "chat", Via: action.ViaWebhook}) {
		t.Errorf("got %+v", ended)
	}
}
