package helper

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// openPorts lists the TCP ports that listen on more than loopback.
func openPorts() (ports []int) {
	const listening = "0A"
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table) // there may be no IPv6
		for line := range strings.Lines(string(content)) {
			fields := strings.Fields(line)
			if len(fields) < 4 || fields[3] != listening {
				continue
			}
			// Each 32 bits of an address are in the machine's own order, which is little-endian wherever the helper runs.
			address, written, _ := strings.Cut(fields[1], ":")
			loopback := address == "00000000000000000000000001000000" || strings.HasSuffix(address, "7F") && (len(address) == 8 || strings.Contains(address, "FFFF0000"))
			if port, err := strconv.ParseUint(written, 16, 16); err == nil && !loopback {
				ports = append(ports, int(port))
			}
		}
	}
	slices.Sort(ports)
	return head(slices.Compact(ports), maxFields)
}
