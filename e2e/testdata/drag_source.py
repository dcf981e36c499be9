"""Shows a window of one toolkit, from which a file can be dragged: drag_source.py qt|gtk4 PATH"""
import sys

toolkit, path = sys.argv[1:]

if toolkit == "qt":
    from PyQt5 import QtCore, QtGui, QtWidgets

    class Source(QtWidgets.QLabel):
        def mouseMoveEvent(self, event):
            drag, data = QtGui.QDrag(self), QtCore.QMimeData()
            data.setUrls([QtCore.QUrl.fromLocalFile(path)])
            drag.setMimeData(data)
            drag.exec_(QtCore.Qt.CopyAction)

    app = QtWidgets.QApplication([])
    source = Source("A file", windowTitle="Source")
    source.resize(200, 100)
    source.show()
    app.exec_()
else:
    import gi
    gi.require_versions({"Gtk": "4.0", "Gdk": "4.0"})
    from gi.repository import Gdk, GLib, Gtk

    label = Gtk.Label(label="A file")
    content = Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes(f"file://{path}\r\n".encode()))
    label.add_controller(Gtk.DragSource(content=content))
    Gtk.Window(title="Source", child=label, default_width=200, default_height=100).present()
    GLib.MainLoop().run()
