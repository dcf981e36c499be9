// Package devtools reads Chromium's pages, and holds their requests, through
// the DevTools protocol. It sends no input and runs nothing in a page's own script world.
package devtools

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// A browser that has just reached X opens its port soon after, and makes its first request soon after that.
	eagerRetry, eagerTime = 2 * time.Millisecond, 20 * time.Second
	idleRetry             = 250 * time.Millisecond
	// linkTimeout covers a browser that is busy starting.
	linkTimeout = 15 * time.Second
	maxBrowsers = 8
	// usualPort is where OSWorld and others forward the real one.
	usualPort = 9222
)

// Judge says whether a request may leave.
type Judge func(context.Context, action.Request) bool

// Links keeps a link to the configured browser, or else to each that is found.
type Links struct {
	endpoint string
	judge    Judge
	log      zerolog.Logger
	// changed is called when a link is made or lost.
	changed func()
	ctx     context.Context
	workers sync.WaitGroup
	// starting hurries the next try at the configured endpoint.
	starting chan struct{}

	// switching keeps each browser in step with holding.
	switching sync.Mutex
	holding   bool

	mutex sync.Mutex
	// noticed holds the running browsers that were started with a port, by process.
	noticed map[int]*process
	// linked holds the browsers that answer, by endpoint.
	linked map[string]*Browser
}

type process struct {
	port      int
	wasLinked bool
}

// CheckEndpoint returns an error unless the text is empty or HOST:PORT.
func CheckEndpoint(endpoint string) error {
	if endpoint != "" && (portOf(endpoint) == 0 || strings.Contains(endpoint, "/")) {
		return fmt.Errorf("got --devtools %q, expected HOST:PORT", endpoint)
	}
	return nil
}

func portOf(endpoint string) int {
	_, service, _ := net.SplitHostPort(endpoint)
	port, _ := strconv.ParseUint(service, 10, 16)
	return int(port)
}

// Start works until ctx ends. With no endpoint, browsers are found through Notice.
func Start(ctx context.Context, endpoint string, judge Judge, log zerolog.Logger, changed func()) *Links {
	l := &Links{
		endpoint: endpoint, judge: judge, log: log, changed: changed, ctx: ctx, starting: make(chan struct{}, 1),
		noticed: map[int]*process{}, linked: map[string]*Browser{},
	}
	if endpoint != "" {
		l.workers.Go(func() { l.keepLinked(0, func() (listener, bool) { return listener{endpoint: endpoint}, true }) })
	}
	return l
}

// Wait returns once every link has closed.
func (l *Links) Wait() { l.workers.Wait() }

// Notice is told of each browser process that makes a window, hidden or not.
func (l *Links) Notice(pid int) {
	found, has := listenerOf(pid)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	maps.DeleteFunc(l.noticed, func(pid int, _ *process) bool { _, runs := listenerOf(pid); return !runs })
	if !has || l.noticed[pid] != nil || len(l.noticed) == maxBrowsers || l.ctx.Err() != nil {
		return
	}
	l.noticed[pid] = &process{port: portOf(found.endpoint)}
	if l.endpoint != "" {
		select {
		case l.starting <- struct{}{}:
		default:
		}
		return
	}
	l.workers.Go(func() { l.keepLinked(pid, func() (listener, bool) { return listenerOf(pid) }) })
}

// keepLinked links again whenever the link drops. A pid of zero takes whichever browser answers.
func (l *Links) keepLinked(pid int, locate func() (_ listener, runs bool)) {
	for since, starting := time.Now(), pid != 0; ; {
		found, runs := locate()
		if !runs {
			return
		}
		if portOf(found.endpoint) != 0 && l.link(pid, found, starting) {
			since, starting = time.Now(), false
		}
		pause := idleRetry
		if time.Since(since) < eagerTime {
			pause = eagerRetry + time.Since(since)/200
		}
		select {
		case <-time.After(pause):
		case <-l.starting:
			since, starting = time.Now(), true
		case <-l.ctx.Done():
			return
		}
	}
}

// link returns when the link drops, and reports whether it was made.
func (l *Links) link(pid int, to listener, starting bool) bool {
	endpoint := to.endpoint
	ctx, cancel := context.WithTimeout(l.ctx, linkTimeout)
	defer cancel()
	socket, err := to.dial(ctx)
	if err != nil {
		return false
	}
	browser := newBrowser(l, socket, portOf(endpoint))
	defer browser.close()

	l.switching.Lock()
	browser.starting.Store(starting && l.holding)
	if err = browser.begin(ctx, l.holding); err != nil || pid != 0 && browser.pid != pid {
		l.switching.Unlock()
		return false
	}
	l.mutex.Lock()
	l.linked[endpoint] = browser
	if found := l.noticed[browser.pid]; found != nil {
		found.wasLinked = true
	}
	l.mutex.Unlock()
	l.switching.Unlock()
	l.log.Info().Str("endpoint", endpoint).Msg("browser linked")
	l.changed()

	<-browser.ctx.Done()
	l.mutex.Lock()
	delete(l.linked, endpoint)
	l.mutex.Unlock()
	l.log.Info().Str("endpoint", endpoint).Msg("the link to the browser has dropped")
	l.changed()
	return true
}

// Of returns the link to a browser. If there is none, lost says whether there should be.
func (l *Links) Of(pid int) (_ *Browser, lost bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	found := l.noticed[pid]
	for _, browser := range l.linked {
		// In a sandbox with its own process numbers, only the port tells.
		if browser.pid == pid || found != nil && found.port == browser.port && l.noticed[browser.pid] == nil {
			return browser, false
		}
	}
	return nil, l.endpoint != "" || found != nil && found.wasLinked
}

// Any reports whether some browser is linked.
func (l *Links) Any() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return len(l.linked) > 0
}

// Ports lists the ports that may lead to a debugging endpoint.
func (l *Links) Ports() (ports []int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	ports = append(ports, portOf(l.endpoint))
	for _, found := range l.noticed {
		ports = append(ports, found.port)
	}
	for _, browser := range l.linked {
		ports = append(ports, browser.port)
	}
	if ports = slices.DeleteFunc(ports, func(port int) bool { return port == 0 }); len(ports) == 0 {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(append(ports, usualPort))))
}

// Hold starts or stops holding requests for the judge, in every browser, now and later.
func (l *Links) Hold(hold bool) {
	l.switching.Lock()
	defer l.switching.Unlock()
	if l.holding == hold {
		return
	}
	l.holding = hold
	l.mutex.Lock()
	browsers := slices.Collect(maps.Values(l.linked))
	l.mutex.Unlock()
	ctx, cancel := context.WithTimeout(l.ctx, linkTimeout)
	defer cancel()
	for _, browser := range browsers {
		if browser.hold(ctx, hold) != nil {
			browser.end() // the next link starts in step
		}
	}
}
