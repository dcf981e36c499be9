// Package webhook tells a chat or ticket system of requests, and takes its
// answers. Both directions are signed as standardwebhooks.com specifies.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/secret"
	"github.com/rfbgate/rfbgate/internal/statefile"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const (
	secretPrefix = "whsec_"
	minKeySize   = 24
	// tolerance allows for two clocks, and bounds the replay of a message.
	tolerance   = 5 * time.Minute
	sendTimeout = 10 * time.Second
	attempts    = 4
	queueLength = 64
)

// Hook is the link to one receiver.
type Hook struct {
	url   string
	key   []byte
	log   zerolog.Logger
	queue chan []byte
}

// New returns a hook whose secret is in a file, which it creates if need be.
func New(address, secretFile string, log zerolog.Logger) (*Hook, error) {
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return nil, errors.New("--webhook must be an https or http URL") // not quoted: such URLs hold secrets
	}
	text, err := secret.Read(secretFile)
	if errors.Is(err, fs.ErrNotExist) {
		key := make([]byte, sha256.Size)
		rand.Read(key)
		text = secretPrefix + base64.StdEncoding.EncodeToString(key)
		err = statefile.Write(secretFile, []byte(text+"\n"))
	}
	if err != nil {
		return nil, err
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(text, secretPrefix))
	if err != nil || len(key) < minKeySize {
		return nil, fmt.Errorf("%s must hold %s and at least %d bytes in base64", secretFile, secretPrefix, minKeySize)
	}
	return &Hook{url: address, key: key, log: log, queue: make(chan []byte, queueLength)}, nil
}

func (h *Hook) signature(id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, h.key)
	fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// Notify queues a message about a request that has opened or ended. What would be typed stays on this host.
func (h *Hook) Notify(request approval.Request) {
	kind := "approval.ended"
	if request.Input = ""; request.Outcome == action.Pending {
		kind = "approval.requested"
	}
	h.Tell(kind, request)
}

// Tell queues a message of any type, and never blocks.
func (h *Hook) Tell(kind string, data any) {
	body, err := json.Marshal(map[string]any{"type": kind, "timestamp": time.Now(), "data": data})
	if err != nil {
		h.log.Error().Err(err).Msg("webhook message not sent")
		return
	}
	select {
	case h.queue <- body:
	default:
		h.log.Error().Int("limit", queueLength).Msg("webhook message not sent: too many are waiting")
	}
}

// Run sends the messages in order until ctx ends.
func (h *Hook) Run(ctx context.Context) {
	for {
		select {
		case body := <-h.queue:
			id := "msg_" + rand.Text()
			err := h.send(ctx, id, body)
			for attempt := 1; err != nil && attempt < attempts && wait.Sleep(ctx, time.Second<<attempt/4); attempt++ {
				err = h.send(ctx, id, body)
			}
			if err != nil {
				h.log.Error().Err(err).Msg("webhook message not delivered")
			}
		case <-ctx.Done():
			return
		}
	}
}

func (h *Hook) send(ctx context.Context, id string, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Webhook-Id": {id}, "Webhook-Timestamp": {now}, "Webhook-Signature": {h.signature(id, now, body)},
	}
	// A transport follows no redirect, and its errors do not quote the URL.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("got status %d", response.StatusCode)
	}
	return nil
}

// answer is what the receiver posts back.
type answer struct {
	ID       string `json:"id"`
	Decision string `json:"decision"`
	Operator string `json:"operator"`
	operator.Order
}

// Answers takes signed answers, each in the name of an enrolled operator.
func (h *Hook) Answers(desk *approval.Desk, roster operator.Roster) http.Handler {
	return http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		var result approval.Request
		body, err := io.ReadAll(http.MaxBytesReader(reply, request.Body, operator.MaxBody))
		if err == nil {
			err = h.verify(request.Header, body)
		}
		if err == nil {
			result, err = apply(body, desk, roster)
		}
		result.Input = ""
		operator.Respond(reply, result, err)
	})
}

func (h *Hook) verify(header http.Header, body []byte) error {
	timestamp := header.Get("Webhook-Timestamp")
	want := h.signature(header.Get("Webhook-Id"), timestamp, body)
	if !slices.ContainsFunc(strings.Fields(header.Get("Webhook-Signature")), func(got string) bool { return hmac.Equal([]byte(got), []byte(want)) }) {
		return fmt.Errorf("%w: the signature is wrong", operator.ErrUnknown)
	}
	if seconds, err := strconv.ParseInt(timestamp, 10, 64); err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return fmt.Errorf("%w: the timestamp is more than %v off", operator.ErrUnknown, tolerance)
	}
	return nil
}

func apply(body []byte, desk *approval.Desk, roster operator.Roster) (none approval.Request, _ error) {
	var got answer
	if err := operator.Decode(bytes.NewReader(body), &got); err != nil {
		return none, err
	}
	by := action.Decider{Name: strings.ToLower(got.Operator), Via: action.ViaWebhook}
	switch names, err := roster.Names(); {
	case err != nil:
		return none, err
	case !slices.Contains(names, by.Name):
		return none, fmt.Errorf("%w: %.80q", operator.ErrUnknown, by.Name)
	case got.Decision == "allow":
		return desk.Allow(got.ID, by, got.Always)
	case got.Decision == "deny":
		return desk.Deny(got.ID, by, got.Reason)
	}
	return none, fmt.Errorf("got the decision %.40q, expected allow or deny", got.Decision)
}
