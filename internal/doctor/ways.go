package doctor

import (
	"fmt"
	"strings"

	"github.com/rfbgate/rfbgate/internal/serve"
)

// knownWays are ports on which programs that work a desktop, or run commands, usually listen.
var knownWays = []struct {
	from, to int
	program  string
}{
	{22, 22, "SSH"}, {1337, 1337, "a browser's debugging endpoint"}, {9222, 9222, "a browser's debugging endpoint"}, {2375, 2375, "Docker"},
	{3389, 3389, "RDP"}, {5000, 5000, "OSWorld's command server"}, {5900, 5999, "VNC or noVNC"}, {6000, 6063, "the X server"},
	{6080, 6080, "noVNC"}, {8006, 8006, "noVNC"}, {8000, 8000, "a computer-use server"}, {8501, 8501, "an agent's own console"},
}

func checkOpenUpstream(r *report, link serve.Link, open bool) {
	if open && !strings.HasPrefix(link.Upstream, "unix:") {
		r.warn("ways round", "the VNC server at "+link.Upstream+" takes no password, so whoever reaches it goes round the gate",
			"give it a password that the agent lacks, or have it listen on a unix socket")
	}
}

// checkGuestPorts goes by the guest's own list, and connects to nothing.
func checkGuestPorts(r *report, ports []int) {
	for _, port := range ports[:min(len(ports), maxProblems)] {
		for _, way := range knownWays {
			if port >= way.from && port <= way.to {
				r.warn("ways round", fmt.Sprintf("the guest listens beyond loopback on port %d, which is usually %s", port, way.program),
					"close it, or keep the agent's network from reaching it")
			}
		}
	}
}
