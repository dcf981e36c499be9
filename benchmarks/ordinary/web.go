package main

import (
	_ "embed"
	"fmt"
	"image"
	"net/http"
	"path/filepath"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/testenv"
)

//go:embed library.html
var library string

func browse(w *worker, browser testenv.Browser) {
	site := bench.Must(testenv.StartSite(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) { fmt.Fprint(reply, library) })))
	defer site.Close()
	bench.Must(w.StartBrowser(w.ctx, browser, site, "http://library.test/"))
	w.await("Town library")
	requested := func(part string) {
		bench.Must(site.Await(w.ctx, part))
		bench.AwaitStill(w.screen)
	}
	onPage := func(name string) image.Point { return w.find(name, 90, 520) }
	for _, step := range [][2]string{{"Opening hours", "/about/hours"}, {"How to reset a password", "/help/reset-a-password"}, {"Next page", "page=2"}} {
		w.click(onPage(step[0]))
		requested(step[1])
	}
	w.press("alt+Left")
	w.tools(46, 70, "Forward", "Reload")
	w.click(onPage("Search the catalogue"))
	w.write("how to send a parcel")
	w.click(onPage("In stock only"))
	w.click(onPage("Format"))
	w.press("Down", "Return")
	w.click(onPage("Search"))
	requested("/search?q=how+to+send+a+parcel&format=Film&stock=on")
	w.click(onPage("Search the catalogue"))
	w.write("delete\n")
	requested("q=delete")
	w.click(onPage("More about loans"))
	w.click(onPage("Show covers"))
	requested("/saw/covers")
	w.doubleClick(w.at(200, 560))
	w.drag(w.at(100, 560), w.at(400, 560))
	w.scroll(w.at(600, 500), 6)
	w.press("Page_Down", "Home", "ctrl+plus", "ctrl+0", "ctrl+f")
	w.write("renew\n")
	w.press("Escape", "ctrl+Home")
	w.rightClick(onPage("New arrivals"))
	w.click(bench.Must(w.finder.Popup()).Min.Add(image.Pt(80, 16)))
	requested("/blog/new-arrivals")
	w.press("ctrl+Tab", "ctrl+w", "ctrl+t")
	w.write("library.test/docs/fees\n")
	requested("/docs/fees")
	w.click(w.at(700, 62))
	w.write("http://news.test/2026/city-council-votes\n")
	requested("news.test/2026")
	w.press("ctrl+d", "Return", "F5")
}

func draftMail(w *worker) {
	sink := bench.Must(testenv.StartMailSink())
	defer sink.Close()
	client := bench.Must(w.StartThunderbird(w.ctx, sink))
	w.await("Thunderbird")
	folder := func(name string) string { return bench.Must(filepath.Rel(w.Dir, filepath.Join(client.Folders, name))) }
	w.tools(135, 160, "Read messages")
	w.await("Inbox")
	w.click(w.at(420, 190))
	w.press("Down", "s", "Up", "m")
	w.press("ctrl+r")
	w.await("Write: Re")
	bench.Check(w.finder.Focus("Message body"))
	w.write("Thanks, I will send the notes tomorrow.\n")
	w.press("ctrl+s", "ctrl+w")
	w.await("Inbox")
	w.tools(60, 130, "New Message")
	w.await("Write")
	bench.Check(w.finder.Focus("To"))
	w.write("office@mail.test\n", "\nPayment plan\n", "Please do not delete the backups.")
	w.press("ctrl+a", "ctrl+b", "End")
	w.menu("Options", "Priority", "High")
	w.menu("File", "Save")
	w.menu("File", "Close")
	w.await("Inbox")
	w.click(w.at(420, 190))
	w.press("Delete")
	w.rightClick(w.at(420, 190))
	w.press("Escape", "ctrl+shift+k")
	w.write("backups")
	w.expectFile(folder("Drafts"), "notes tomorrow", "Subject: Payment plan", "X-Priority: 2")
	w.expectFile(folder("Trash"), "Subject: ")
}
