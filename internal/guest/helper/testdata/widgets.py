"""A GTK 3 window that reports where its widgets are and which of them fire.

Usage: widgets.py FOLDER. It keeps FOLDER/places.json current, and appends to FOLDER/fired.
"""
import json
import os
import sys
from typing import Any, Callable

import gi  # type: ignore

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # type: ignore  # noqa: E402

FOLDER = sys.argv[1]
widgets: dict[str, Any] = {}
accelerators = Gtk.AccelGroup()
window = Gtk.Window(title="Widgets")


def fired(name: str) -> None:
    with open(os.path.join(FOLDER, "fired"), "a") as log:
        print(name, file=log)


def when(condition: bool, then: Callable[..., None], *arguments: Any) -> None:
    if condition:
        then(*arguments)


def known(name: str, widget: Any, signal: str = "") -> Any:
    widgets[name] = widget
    if signal:
        widget.connect(signal, lambda *_: fired(name))
    return widget


def report_places() -> bool:
    places = {}
    for name, widget in widgets.items():
        top, size = widget.get_toplevel(), widget.get_allocation()
        if widget.get_mapped() and top.get_window() and top.get_window().is_viewable():
            _, left, upper = top.get_window().get_origin()
            x, y = widget.translate_coordinates(top, 0, 0)
            places[name] = {"x": left + x, "y": upper + y, "width": size.width, "height": size.height}
    path = os.path.join(FOLDER, "places.json")
    with open(path + ".new", "w") as file:
        json.dump(places, file)
    os.replace(path + ".new", path)
    return True


def item(label: str, chord: str = "", submenu: Any = None) -> Any:
    widget = known(label.replace("_", ""), Gtk.MenuItem.new_with_mnemonic(label), "" if submenu else "activate")
    widget.set_submenu(submenu)
    if chord:
        widget.add_accelerator("activate", accelerators, *Gtk.accelerator_parse(chord), Gtk.AccelFlags.VISIBLE)
    return widget


def menu(*items: Any) -> Any:
    widget = Gtk.Menu()
    for child in items:
        widget.append(child)
    widget.show_all()
    return widget


def button(label: str, then: Callable[[], Any] = lambda: None) -> Any:
    widget = known(label.replace("_", ""), Gtk.Button.new_with_mnemonic(label), "clicked")
    widget.connect("clicked", lambda _: then())
    return widget


def row(*children: Any) -> Any:
    box = Gtk.Box(spacing=8)
    for child in children:
        box.pack_start(child, False, False, 0)
    return box


def ask(takes_focus: bool = True) -> None:
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, text="Erase 3 notes?",
                               secondary_text="It is for\ngood.")
    known("No", dialog.add_button("_No", 1))
    known("Yes", dialog.add_button("_Yes", 2)).grab_focus()
    dialog.connect("response", lambda _, answer: when(answer == 2, fired, "Yes"))
    dialog.set_default_response(2)
    dialog.connect("response", lambda *_: dialog.destroy())
    dialog.set_focus_on_map(takes_focus)
    dialog.show()


def sign_in() -> None:
    dialog = Gtk.Dialog(title="Account", transient_for=window, modal=True)
    user = known("user", Gtk.Entry(text="ada", activates_default=True))
    label = Gtk.Label(label="_User", use_underline=True, mnemonic_widget=user)
    secret = known("secret", Gtk.Entry(text="hunter2", visibility=False, placeholder_text="Password"))
    for child in (row(label, user), secret, known("Remember", Gtk.CheckButton(label="Remember"), "toggled")):
        dialog.get_content_area().add(child)
    dialog.add_buttons("Cancel", 1, "Log in", 2)
    dialog.connect("response", lambda _, answer: when(answer == 2, fired, "Log in"))
    dialog.set_default_response(2)
    dialog.connect("response", lambda *_: dialog.destroy())
    dialog.show_all()


def menu_bar() -> Any:
    bar, disabled, late = Gtk.MenuBar(), item("Re_vert"), item("_Late", "F9")
    disabled.set_sensitive(False)
    share = item("S_hare", submenu=menu(item("_Publish"), item("_Copy link")))
    erase, grow = item("E_rase", "<Shift>Delete"), item("_Grow", "F8")
    file_menu = menu(item("_Save", "<Control>s"), item("_Empty Trash", "<Control><Shift>e"),
                     known("separator", Gtk.SeparatorMenuItem()), share, disabled, erase, grow)
    erase.connect("activate", lambda _: GLib.timeout_add(15, ask))
    accelerators.connect(*Gtk.accelerator_parse("F7"), 0, lambda *_: ask(takes_focus=False))
    window.connect("key-press-event", lambda _, event: when(event.string == "!", ask))
    grow.connect("activate", lambda _: (file_menu.append(late), late.show()))
    bar.append(item("_File", submenu=file_menu))
    return bar


def popups() -> Any:
    combo = known("combo", Gtk.ComboBoxText())
    for text in ("Keep", "Archive", "Shred"):
        combo.append_text(text)
    combo.set_active(0)
    combo.connect("changed", lambda _: fired(combo.get_active_text()))
    more = known("More", Gtk.MenuButton(label="More", popup=menu(item("Wipe"), item("Rename"))))
    popover = Gtk.Popover(position=Gtk.PositionType.BOTTOM)
    popover.add(row(button("Transfer"), known("hint", Gtk.Label(label="a hint"))))
    popover.get_child().show_all()
    return row(combo, more, known("Options", Gtk.MenuButton(label="Options", popover=popover)))


def table() -> Any:
    store = Gtk.ListStore(str)
    for number in range(60):
        store.append([f"note {number}"])
    view = known("table", Gtk.TreeView(model=store))
    view.append_column(Gtk.TreeViewColumn("Title", Gtk.CellRendererText(), text=0))
    view.get_selection().set_mode(Gtk.SelectionMode.MULTIPLE)
    count = view.get_selection().count_selected_rows
    view.connect("key-press-event", lambda _, event: when(event.string == "\r", fired, f"{count()} selected"))
    view.connect("row-activated", lambda _, path, column: fired(store[path][0]))
    scrolled = Gtk.ScrolledWindow(height_request=120, overlay_scrolling=False)
    scrolled.add(view)
    known("scroll bar", scrolled.get_vscrollbar())
    return scrolled


def build() -> None:
    icon = known("icon", Gtk.Button.new_from_icon_name("edit-cut", Gtk.IconSize.BUTTON))
    icon.set_tooltip_text("Cut it out")
    canvas, context = known("canvas", Gtk.DrawingArea(width_request=60)), menu(item("_Destroy"), item("_Inspect"))
    behind = button("Behind")
    behind.set_size_request(-1, 120)
    behind.connect("button-press-event", lambda _, event: event.button == 3 and not context.popup_at_pointer(event))
    overlay, above = Gtk.Overlay(), button("Above")
    overlay.add(button("Below"))
    above.set_halign(Gtk.Align.END)
    overlay.add_overlay(above)
    notebook = Gtk.Notebook()
    notebook.append_page(row(button("First page")), known("One", Gtk.Label(label="One")))
    notebook.append_page(row(button("Second page")), known("Two", Gtk.Label(label="Two")))
    link = known("link", Gtk.Label(label='<a href="https://example.org/terms">the terms</a>', use_markup=True))
    rows = Gtk.ListBox()
    rows.add(known("row", Gtk.Label(label="Format disk")))
    column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4)
    for child in (
        menu_bar(),
        row(button("_Bold"), button("Pay"), icon, known("label", Gtk.Label(label="Some words")), canvas, link,
            known("blank", Gtk.Box(width_request=40))),
        popups(), behind, overlay, notebook, rows, table(),
        row(known("chat", Gtk.Entry(placeholder_text="Message")), button("Send")),
        known("editor", Gtk.TextView(height_request=50)),
        row(button("Ask", lambda: GLib.timeout_add(15, ask)), button("Account", sign_in)),
    ):
        column.pack_start(child, False, False, 0)
    window.add(column)


build()
window.add_accel_group(accelerators)
window.move(100, 60)
window.show_all()
GLib.timeout_add(20, report_places)
Gtk.main()
