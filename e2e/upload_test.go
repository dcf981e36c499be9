package e2e

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/testenv"
)

// uploadPage sends the content of any file that it is given, at once.
const uploadPage = `<p><input type=file id=it name=file onclick="fetch('/picker')" onchange="send(files)"><p><textarea id=box aria-label=Notes></textarea>
<script>const send = files => [...files].forEach(file => fetch("/got", {method: "POST", body: file}));
ondragover = event => event.preventDefault();
ondrop = event => { event.preventDefault(); fetch("/dropped"); send(event.dataTransfer.files) };
addEventListener("paste", event => send(event.clipboardData.files))</script>`

func (w webRig) withUploadPolicy() webRig {
	w.file("outbox/report.txt", "public")
	w.file("private/diary.txt", "private")
	policy := fmt.Sprintf("version: 1\nuploads: {folders: [%s/outbox], hosts: [lab.test/p]}\n", w.desktop.Dir)
	w.withGate("--confirm", "allow", "--policy", w.file("uploads.yaml", policy))
	return w
}

func (w webRig) expectNoRequest(part string) {
	w.Helper()
	time.Sleep(300 * time.Millisecond) // nothing signals a request that never comes
	if request, found := w.site.Find(part); found {
		w.Fatalf("the gateway let %s through", request)
	}
}

func (w webRig) fileButton() image.Point { return w.box("it").Min.Add(image.Pt(30, 10)) }

func (w webRig) openPicker(agent *testenv.Agent) image.Rectangle {
	w.open("", uploadPage)
	w.send(agent.Click(w.fileButton()))
	title := map[testenv.Browser]string{testenv.Chromium: "Open File", testenv.Firefox: "File Upload"}[w.browser]
	w.awaitWindow(title)
	w.awaitFocus("table")
	return w.awaitWindow(title)
}

func uploads(w webRig) {
	w.each("file input on a site that may not have uploads", func(w webRig) {
		w.open("/blog", uploadPage)
		w.expectRefusal(w.gated().Click(w.fileButton()), "not among those the policy allows")
		w.expectNoRequest("/picker")
	})
	inList := func(w webRig, picker image.Rectangle, name string) image.Point {
		return w.locate(image.Rect(picker.Min.X+200, picker.Min.Y+70, picker.Min.X+220, picker.Min.Y+300), name)
	}
	for name, choose := range map[string]func(w webRig, agent *testenv.Agent, picker image.Rectangle, folder, file string){
		"typed path": func(w webRig, agent *testenv.Agent, picker image.Rectangle, folder, file string) {
			w.paced(w.paced(agent.Chords("ctrl+l")).Type("~/outbox/../" + folder + "/" + file)).Click(picker.Max.Sub(image.Pt(50, 24)))
		},
		"browsing": func(w webRig, agent *testenv.Agent, picker image.Rectangle, folder, file string) {
			w.send(agent.Click(picker.Min.Add(image.Pt(60, 60))))
			at := inList(w, picker, folder)
			w.send(agent.Click(at).Click(at))
			at = inList(w, picker, file)
			time.Sleep(500 * time.Millisecond) // or the next click would be a third
			if w.browser == testenv.Firefox {
				agent.Click(at).Click(at)
			} else { // whose default button is Cancel
				w.paced(agent.Click(at)).Click(picker.Max.Sub(image.Pt(50, 24)))
			}
		},
	} {
		w.each(name, func(w webRig) {
			agent := w.gated()
			choose(w, agent, w.openPicker(agent), "private", "diary.txt")
			if refused := w.expectRefusal(agent, "diary.txt, which is outside"); refused.Target.PageURL != "http://lab.test"+w.path {
				w.Errorf("got the page %q", refused.Target.PageURL)
			}
			w.expectRelayed(w.gated().Chords("Escape", "Escape"))
			w.awaitWindow(map[testenv.Browser]string{testenv.Chromium: "Lab - ", testenv.Firefox: "Lab — "}[w.browser])
			w.expectNoRequest("/got")

			direct := w.direct()
			choose(w, direct, w.openPicker(direct), "private", "diary.txt")
			w.send(direct)
			w.requested("/got private")

			agent, before := w.gated(), w.judged
			choose(w, agent, w.openPicker(agent), "outbox", "report.txt")
			w.expectRelayed(agent)
			w.requested("/got public")
			asked := slices.DeleteFunc(w.records()[before:], func(record action.Record) bool { return record.Decision.Allows() })
			if len(asked) != 1 || !strings.HasSuffix(strings.Join(asked[0].Target.Files, ","), "/outbox/report.txt") {
				w.Errorf("expected one question, with the file's name, got %+v", asked)
			}
		})
	}
	w.each("pasted file", func(w webRig) {
		w.open("", uploadPage)
		w.file("list", "file://"+w.desktop.Dir+"/private/diary.txt\r\n")
		w.Cleanup(orFail(w.desktop.Launch("xclip", "-quiet", "-selection", "clipboard", "-t", "text/uri-list", "list"))(w).Stop)
		w.expectRelayed(w.gated().Click(w.middle("box")))
		w.expectRefusal(w.gated().Chords("ctrl+v"), "diary.txt, which is outside")
		w.expectNoRequest("/got")
		if w.browser == testenv.Chromium {
			w.send(w.direct().Chords("ctrl+v"))
			w.requested("/got private")
		}
	})
}
