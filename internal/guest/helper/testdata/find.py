"""Prints the place of the first showing control with a role and a name. Usage: find.py ROLE NAME."""
import json
import sys
from typing import Any, Iterator

import pyatspi  # type: ignore

ROLE, NAME = sys.argv[1:]


def showing(node: Any) -> Iterator[Any]:
    if node.childCount > 500:
        return
    for child in node:
        if child is None:
            continue
        if child.getState().contains(pyatspi.STATE_SHOWING) or child.getRoleName() == "page tab":
            yield child
            yield from showing(child)


for application in pyatspi.Registry.getDesktop(0):
    for control in showing(application):
        if ROLE in ("", control.getRoleName()) and NAME in ("", control.name.strip(), control.description):
            box = control.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
            if box.width > 1 and box.x >= 0:
                print(json.dumps({"x": box.x, "y": box.y, "width": box.width, "height": box.height}))
                sys.exit()
sys.exit(f"no {ROLE} {NAME!r} is showing")
