package client

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/wire"
	"github.com/rfbgate/rfbgate/internal/wait"
)

func TestRequestsWaitForTheGateway(t *testing.T) {
	var holding atomic.Bool
	server := wire.Server{Hold: holding.Store}
	start := func() (*Client, context.CancelFunc) {
		ctx, vanish := context.WithCancel(t.Context())
		client := &Client{Judge: func(_ context.Context, request action.Request) bool { return request.Method == "GET" }}
		client.Hold(ctx, true)
		ready := make(chan struct{})
		go client.Run(ctx, func(context.Context) (net.Conn, error) {
			near, far := net.Pipe()
			go func() { _ = server.Serve(t.Context(), far, echoDesktop{}) }()
			return near, nil
		}, zerolog.Nop(), func() { close(ready) })
		<-ready
		return client, vanish
	}
	leaves := func(method string) bool {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		return server.Judge(ctx, action.Request{Method: method})
	}

	_, vanish := start()
	wait.For(t, func() error {
		if !holding.Load() || !leaves("GET") || leaves("POST") {
			return errors.New("the gateway does not judge")
		}
		return nil
	})
	vanish()
	wait.For(t, func() error {
		if leaves("GET") || !holding.Load() {
			return errors.New("requests go free although the gateway only vanished")
		}
		return nil
	})
	successor, stop := start()
	defer stop()
	if successor.Hold(t.Context(), false); holding.Load() || !leaves("POST") {
		t.Error("requests are still held after an orderly end")
	}
}
