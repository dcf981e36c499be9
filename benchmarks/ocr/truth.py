"""Print, as JSON, the controls that the accessibility tree shows in the active window or its open menu."""
import json
import re
import subprocess
import sys
from typing import Any, Iterator

import pyatspi

MENU_ITEMS = {"menu", "menu item", "check menu item", "radio menu item"}
CONTROLS = MENU_ITEMS | {"push button", "button", "toggle button", "check box", "radio button", "radio", "checkbox",
                         "link", "page tab", "tab"}
# Walking these is slow, or freezes the application.
SKIPPED = {"table", "tree table", "document text", "document spreadsheet", "combo box"}


def box_of(node: Any) -> list[int]:
    return list(node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS))


def inner_labels(node: Any) -> list[str]:
    """GTK 4 may name a button after its class, so its text is that of the labels inside it."""
    if node.getRoleName() == "label":
        return [node.name]
    return [text for child in node if child for text in inner_labels(child)]


def controls(node: Any, gtk4: bool, in_menu: bool = False, in_toolbar: bool = False) -> Iterator[dict[str, Any]]:
    role = node.getRoleName()
    shown = node.getState().contains(pyatspi.STATE_VISIBLE if gtk4 else pyatspi.STATE_SHOWING)
    if role in SKIPPED or not shown:
        return
    if role in CONTROLS:
        box, name = box_of(node), (node.name or "").strip()
        # A button that is about square has no room for a name of several letters.
        icon = not name or role not in MENU_ITEMS and box[2] < 1.45 * box[3] and len(name) > 3
        if gtk4:
            name = " ".join(inner_labels(node))
            icon = not name
        elif in_toolbar and box[2] < 4 * len(name) + 36:
            icon = True
        yield {"label": "" if icon else name, "role": role, "box": box, "popup": in_menu}
    for child in node:
        if child:
            yield from controls(child, gtk4, in_menu or role in ("menu", "popup menu"),
                                in_toolbar or role == "tool bar")


def active_window() -> list[int]:
    window = subprocess.check_output(["xdotool", "getactivewindow"], text=True).strip()
    facts = subprocess.check_output(["xwininfo", "-id", window], text=True)
    return [int(re.findall(key + r": +(-?\d+)", facts)[0])
            for key in ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")]


def main() -> None:
    found = []
    x, y, width, height = active_window()
    for application in pyatspi.Registry.getDesktop(0):
        gtk4 = application.toolkitName.lower() == "gtk" and application.toolkitVersion.startswith("4")
        for window in application:
            if not gtk4 and not window.getState().contains(pyatspi.STATE_ACTIVE):
                continue
            inner = box_of(window)
            for control in controls(window, gtk4):
                if gtk4:  # its coordinates start inside the window's border
                    control["box"][0] += x + (width - inner[2]) // 2
                    control["box"][1] += y + (height - inner[3]) // 2
                found.append(control)
    json.dump(found, sys.stdout)


main()
