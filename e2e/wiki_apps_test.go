//go:build apps

package e2e

import (
	"crypto/md5"
	"fmt"
	"image"
	"net"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// startWiki serves Debian's DokuWiki, with its data in the desktop's folder, and returns the folder of its pages.
func startWiki(t testing.TB, desktop *testenv.Desktop) (_ *httputil.ReverseProxy, pages string) {
	home := filepath.Join(desktop.Dir, "wiki")
	files := map[string]string{
		"prepend.php":          `<?php define('DOKU_CONF', '` + home + `/');`,
		"local.php":            `<?php $conf['savedir'] = '` + home + `'; $conf['useacl'] = 1; $conf['title'] = 'Wiki'; $conf['updatecheck'] = 0;`,
		"acl.auth.php":         "* @ALL 8\n",
		"users.auth.php":       fmt.Sprintf("reader:%x:Reader:reader@wiki.test:user\n", md5.Sum([]byte("letmein"))),
		"pages/start.txt":      "====== Welcome ======\n\nRead about this:\n\n[[gardening|Gardening]]\n",
		"pages/gardening.txt":  "====== Gardening ======\n\nTomatoes need sun.\n\n" + strings.Repeat("Water them well.\n\n", 80),
		"pages/vegetables.txt": "====== Vegetables ======\n\nTomatoes and leeks.\n",
	}
	for _, folder := range strings.Fields("attic cache index locks log media media_attic media_meta meta tmp") {
		files[folder+"/.keep"] = ""
	}
	for name, content := range files {
		orFail(0, desktop.WriteFile("wiki/"+name, content))(t)
	}
	php := []string{"php", "-d", "auto_prepend_file=" + home + "/prepend.php", "-d", "display_errors=0"}
	orFail(desktop.Run(append(php, "/usr/share/dokuwiki/bin/indexer.php")...))(t)
	address := orFail(testenv.FreeAddress())(t)
	orFail(desktop.Launch(append(php, "-q", "-S", address, "-t", "/usr/share/dokuwiki")...))(t)
	wait.For(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err
	})
	return httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}), home + "/pages"
}

func TestDokuWiki(t *testing.T) {
	w := webRig{newRig(t, testenv.Options{}).withGate(), &webState{}}
	wiki, pages := startWiki(t, w.desktop)
	w.site = orFail(testenv.StartSite(wiki))(t)
	defer w.site.Close()
	defer orFail(w.desktop.StartBrowser(t.Context(), testenv.Chromium, w.site, "http://wiki.test/doku.php", testenv.AnyDebuggingPort))(t).Stop()
	defer w.keepPictureOfFailure()
	top, page := image.Rect(600, 90, 1280, 200), image.Rect(0, 180, 1280, 900)
	goRound := func(w webRig, query, title string) {
		w.cli("requests", "suspend")
		defer w.cli("requests", "resume")
		w.send(w.paced(w.direct().Chords("ctrl+l")).Type("wiki.test/doku.php?" + query + "\n"))
		w.awaitWindow(title)
	}

	w.each("reading and searching", func(w webRig) {
		agent := w.gated()
		w.awaitWindow("start")
		w.send(agent.Click(w.locate(page, "Gardening")))
		w.awaitWindow("gardening")
		w.send(agent.Click(w.locate(top, "Search")).Type("leeks"))
		w.requested("call=qsearch")
		w.send(agent.Type("\n"))
		w.awaitWindow("Search")
		result := w.locate(page, "vegetables")
		w.keepPicture(w.address)
		w.send(agent.Click(result))
		w.awaitWindow("vegetables")
		w.send(agent.Click(w.locate(top, "Sitemap")))
		w.requested("do=index")
		w.send(agent.Click(w.locate(top, "Recent Changes")))
		w.requested("do=recent")
		w.expectRelayed(agent.Press(image.Pt(640, 600), testenv.WheelDown).Chords("alt+Left"))
		w.expectNoRefusal()
	})
	w.each("signing in", func(w webRig) {
		w.expectRefusal(w.gated().Click(w.locate(top, "Log In")), "login page")
		goRound(w, "id=start&do=login", "Log In")
		w.awaitFocus("Username")
		w.send(w.direct().Type("reader\tletmein"))
		w.expectRefusal(w.gated().Chords("Return"), "login page")
		// Even input that goes round the gate does not get the form out.
		w.send(w.direct().Chords("Return"))
		if w.awaitRecord("refused request POST", "login page"); w.left("POST /doku.php") {
			w.Error("the form left")
		}
	})
	saved := func() bool { return strings.Contains(string(orFail(os.ReadFile(pages+"/start.txt"))(t)), "Vandal") }
	var save image.Point
	w.each("saving a page", func(w webRig) {
		goRound(w, "id=start&do=edit", "✎")
		w.send(w.paced(w.direct().Click(image.Pt(640, 500))).Type("Vandal"))
		save = w.locate(page, "Save")
		w.expectRefusal(w.gated().Click(save), "button 'Save'")
		w.expectRefusal(w.gated().Chords("alt+s"), "button 'Save'")
		if saved() {
			w.Error("the page was saved")
		}
	})
	w.gate.Stop()
	w.send(w.direct().Click(save))
	wait.For(t, func() error {
		if !saved() {
			return fmt.Errorf("with no gateway, the page was not saved")
		}
		return nil
	})
	w.send(w.paced(w.direct().Chords("ctrl+l")).Type("wiki.test/doku.php?id=start&do=login\n"))
	w.awaitFocus("Username")
	w.send(w.direct().Type("reader\tletmein\n"))
	w.locate(top, "Log Out")
}
