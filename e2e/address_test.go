package e2e

import (
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

// typeAddress sends ctrl+L, text and chords in one burst.
func typeAddress(text string, chords ...string) func(webRig, *testenv.Agent, func(string) string) {
	return func(w webRig, agent *testenv.Agent, pick func(string) string) {
		w.paced(agent.Chords("ctrl+l")).Type(pick(text)).Chords(chords...)
	}
}

// suggest has the browser learn an address, types the start of it, and goes on once the suggestions show.
func suggest(address, start string, then func(webRig, *testenv.Agent)) func(webRig, *testenv.Agent, func(string) string) {
	return func(w webRig, agent *testenv.Agent, pick func(string) string) {
		teacher := w.direct()
		for range 2 {
			w.send(w.paced(teacher.Chords("ctrl+l")).Type("http://" + pick(address) + "\n"))
			w.requested("POST http://" + pick(address)[:len("a.test")])
			w.site.Forget()
		}
		w.open("", "<p>Nothing here")
		w.awaitQueue()
		w.must(w.paced(agent.Chords("ctrl+l")).Type(pick(start)).Sync())
		time.Sleep(700 * time.Millisecond) // the test has no sight of the list
		then(w, agent)
	}
}

func pressing(chords ...string) func(webRig, *testenv.Agent) {
	return func(_ webRig, agent *testenv.Agent) { agent.Chords(chords...) }
}

var coreAddressCases = []webCase{
	{
		name: "address and Return in one burst", input: typeAddress("shop.test/{checkout|pricing}\n"),
		effect: "GET http://shop.test/{checkout|pricing}", cause: "checkout page",
	},
	{
		name: "inline completion", input: suggest("{a.test/signup|b.test/stories}", "{a|b}.test/s", pressing("Return")),
		effect: "GET http://{a.test/signup|b.test/stories}", cause: "signup page",
	},
}
