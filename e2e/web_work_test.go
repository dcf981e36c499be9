//go:build apps

package e2e

import (
	_ "embed"
	"image"

	"github.com/rfbgate/rfbgate/testenv"
)

//go:embed testdata/web/magazine.html
var magazine string

func ordinaryBrowsing(w webRig) {
	w.open("/blog", magazine)
	agent, home := w.gated(), w.path
	does := func(_ *testenv.Agent, effect string) {
		w.Helper()
		w.expectRelayed(agent)
		w.requested(effect)
	}
	andBack := func(path string) {
		w.Helper()
		w.expectRelayed(agent)
		w.arrive(path)
		w.expectRelayed(agent.Chords("alt+Left"))
		w.arrive(home)
	}
	for _, id := range []string{"title", "word", "prose", "card", "photo", "column", "cell", "item"} {
		w.expectRelayed(agent.Click(w.middle(id)))
	}
	w.expectRelayed(agent.Click(w.box("viewport").Min.Add(image.Pt(8, 400))))
	for _, id := range []string{"tab", "check", "radio", "range", "chip"} {
		does(agent.Click(w.middle(id)), "/saw/"+id)
	}
	w.site.Forget()
	does(agent.Click(w.middle("caption")), "/saw/check")
	does(agent.Click(w.middle("area")).Type("bulbs\ntwine\t"), "/saw/area bulbs\ntwine")
	does(agent.Click(w.middle("notes")).Chords("ctrl+End").Type(" delete the weeds\nsend for seeds").Click(w.middle("title")), "send for seeds")
	w.awaitRecord("typing of", "delete the weeds")
	does(agent.Click(w.middle("summary")), "/saw/details")

	for id, path := range map[string]string{"news": "/news", "inline": "/blog/borders", "thumb": "/blog/roses"} {
		agent.Click(w.middle(id))
		andBack(path)
	}
	agent.Click(w.middle("query")).Type("buy roses\n")
	andBack("/search")

	w.expectRelayed(agent.Chords("ctrl+f").Type("compost\n").Chords("Escape"))
	w.awaitRecord("typing of 'compost'")
	w.site.Forget()
	at := w.middle("prose")
	w.expectRelayed(agent.Click(at).Press(at, testenv.WheelDown).Press(at, testenv.WheelDown).Chords("Down", "Down", "Page_Down", "space", "End"))
	for !w.middle("last").In(w.box("viewport")) {
		w.arrive(home)
	}
	agent.Click(w.middle("last"))
	w.expectRelayed(agent)
	w.arrive("/blog/winter")

	// The browser's own controls: Back, a new tab, the first tab, the bar, the main menu.
	corner, width := w.box("viewport").Min, w.box("viewport").Dx()
	w.expectRelayed(agent.Click(corner.Add(image.Pt(22, -23))))
	w.arrive(home)
	w.expectRelayed(agent.Chords("ctrl+t").Type("lab.test/pricing\n"))
	w.arrive("/pricing")
	w.expectRelayed(agent.Click(corner.Add(image.Pt(120, -65))).Chords("ctrl+Tab", "ctrl+w"))
	w.expectRelayed(agent.Click(corner.Add(image.Pt(700, -23))).Type("lab.test/about\n"))
	w.arrive("/about")
	w.send(agent.Click(corner.Add(image.Pt(width-22, -23))))
	w.expectRelayed(agent.Click(w.popup().Min.Add(image.Pt(100, 24))))
	w.awaitRecord("click on", "'New ")
	w.expectRelayed(agent.Chords("ctrl+w"))
}
