package helper

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// statusDelay outlasts the timer on which Thunar updates its status bar.
const statusDelay = 120 * time.Millisecond

// filePane returns the file manager's pane if a node is its icon view, which has no nodes for its files.
func (in *inspection) filePane(node *atspi.Node) *atspi.Node {
	if node != nil && node.Role == "panel" && node.ChildCount == 0 {
		if pane := in.Node(node.Parent); pane != nil && pane.Role == "directory pane" {
			return pane
		}
	}
	return nil
}

// fileStatus reads the status bar, which tells what is selected.
func (in *inspection) fileStatus(pane *atspi.Node) string {
	in.sleep(statusDelay - time.Since(in.sent))
	for _, container := range head(in.Ancestors(pane), 5) {
		var bar *atspi.Node
		in.Walk(container, maxLabelNodes, func(node *atspi.Node) bool {
			if node.Role == "status bar" {
				bar = node
			}
			return node.Role == "panel" || node.Role == "filler"
		})
		if bar != nil {
			return bar.Name
		}
	}
	return ""
}

var (
	quotedName   = regexp.MustCompile(`^["“„«»「]`)
	countHeading = regexp.MustCompile(`^[^0-9|:]+:`)
	leadingCount = regexp.MustCompile(`^\s*([0-9]+)`)
)

// countSelected reads `"a.txt" | 3 bytes` or `Selection: 2 folders | 5 files: 15 bytes`
// by their shape, which translations keep. With no heading, the bar describes the folder.
func countSelected(status string) int {
	if quotedName.MatchString(status) {
		return 1
	}
	heading := countHeading.FindString(status)
	if heading == "" {
		return 0
	}
	total := 0
	for part := range strings.SplitSeq(status[len(heading):], "|") {
		if match := leadingCount.FindStringSubmatch(part); match != nil {
			count, _ := strconv.Atoi(match[1])
			total += count
		}
	}
	return total
}
