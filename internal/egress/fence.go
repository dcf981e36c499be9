package egress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Fence keeps the guest from what would take it round the gate, whatever name leads there.
type Fence struct {
	mutex  sync.Mutex
	closed []endpoint
}

type endpoint struct {
	host string
	port uint16
}

// Close shuts an address as a flag gives it: HOST:PORT, perhaps after "tcp:" or in a URL. Others are ignored.
func (f *Fence) Close(address string) {
	if link, err := url.Parse(address); err == nil && link.Host != "" {
		address = net.JoinHostPort(link.Hostname(), cmp.Or(link.Port(), map[bool]string{true: "443", false: "80"}[strings.HasSuffix(link.Scheme, "s")]))
	}
	host, service, err := net.SplitHostPort(strings.TrimPrefix(strings.TrimPrefix(address, "listen:"), "tcp:"))
	if port, unknown := net.LookupPort("tcp", service); err == nil && unknown == nil {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.closed = append(f.closed, endpoint{host, uint16(port)})
	}
}

func (f *Fence) check(addresses []netip.AddrPort, opens func(port int) bool) error {
	f.mutex.Lock()
	closed := f.closed
	f.mutex.Unlock()
	own, err := net.InterfaceAddrs()
	if err != nil {
		return fmt.Errorf("the host's own addresses are unknown: %w", err)
	}
	isOwn := func(ip netip.Addr) bool {
		return ip.IsLoopback() || ip.IsUnspecified() || slices.ContainsFunc(own, func(each net.Addr) bool {
			network, isIP := each.(*net.IPNet)
			return isIP && network.IP.Equal(ip.AsSlice())
		})
	}
	for _, address := range addresses {
		ip := address.Addr()
		switch {
		case slices.ContainsFunc(closed, func(each endpoint) bool { return each.port == address.Port() && (isOwn(ip) || each.isAt(ip)) }):
			return errors.New("that is one of the gateway's own ports, or the VM's")
		case ip.IsLinkLocalUnicast() || ip.IsMulticast():
			return errors.New("that is a link-local address, as a cloud's metadata service has")
		case isOwn(ip) && opens != nil && !opens(int(address.Port())):
			return fmt.Errorf("port %d of the host is closed to the guest; the policy's egress.host_ports can open it", address.Port())
		}
	}
	return nil
}

// isAt takes a name that does not resolve to be anywhere.
func (e endpoint) isAt(ip netip.Addr) bool {
	if e.host == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", e.host)
	return err != nil || slices.ContainsFunc(found, func(each netip.Addr) bool { return each.Unmap() == ip })
}
