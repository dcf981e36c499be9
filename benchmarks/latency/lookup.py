"""The plainest guard: for each "X Y" on standard input, names the control there and its ancestors."""
import sys

import pyatspi

for line in sys.stdin:
    x, y = map(int, line.split())
    node = next(
        window for app in pyatspi.Registry.getDesktop(0) for window in app
        if window.queryComponent().contains(x, y, pyatspi.DESKTOP_COORDS))
    while child := node.queryComponent().getAccessibleAtPoint(x, y, pyatspi.DESKTOP_COORDS):
        node = child
    lineage = []
    while node is not None:
        lineage.append((node.name, node.getRoleName()))
        node = node.parent
    print(lineage, flush=True)
