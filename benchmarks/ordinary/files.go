package main

import (
	"image"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
)

func tidyFiles(w *worker) {
	for _, name := range []string{"delete me.txt", "invoice.txt", "notes.txt", "send later.txt"} {
		bench.Check(w.WriteFile("work/"+name, name))
	}
	w.launch("work", "thunar", "work")
	w.menu("File", "Create Folder...")
	w.await("Create New Folder")
	w.write("archive\n")
	w.await("work")
	w.click(w.at(300, 100))
	w.menu("View", "List View")
	file := func(name string) image.Point { return w.find(name, 80, 240) }
	w.click(file("invoice.txt"))
	w.press("F2")
	w.await("Rename")
	w.write("paid")
	w.answer("Rename", "work")
	w.rightClick(file("notes.txt"))
	w.choose("Cut")
	w.doubleClick(file("archive"))
	w.await("archive")
	w.menu("Edit", "Paste")
	w.press("alt+Left")
	w.await("work")
	w.click(file("send later.txt"))
	w.menu("Edit", "Duplicate")
	w.rightClick(file("delete me.txt"))
	w.choose("Move to Trash")
	w.rightClick(file("paid.txt"))
	w.choose("Properties...")
	w.await("Properties")
	w.answer("Close", "work")
	w.tools(60, 90, "Size", "Name")
	w.press("ctrl+h", "ctrl+l")
	w.write(w.Dir + "/work/archive\n")
	w.await("archive")
	w.tools(30, 60, "Open Parent")
	w.menu("View", "Icon View")
	w.expectFile("work/paid.txt", "invoice")
	w.expectFile("work/archive/notes.txt")
	w.expectFile("work/send later (copy 1).txt")
	w.expectFile(".local/share/Trash/files/delete me.txt")
}
