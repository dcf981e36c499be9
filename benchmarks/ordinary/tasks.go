package main

import "github.com/rfbgate/rfbgate/testenv"

var tasks = []task{
	{"Writer: format a document", formatDocument},
	{"Calc: fill a sheet", fillSheet},
	{"Impress: make slides", makeSlides},
	{"Mousepad: edit a text", editText},
	{"Thunar: rename and move files", tidyFiles},
	{"Thunderbird: read and draft mail", draftMail},
	{"Chromium: browse and search", func(w *worker) { browse(w, testenv.Chromium) }},
	{"Firefox: browse and search", func(w *worker) { browse(w, testenv.Firefox) }},
	{"GIMP: retouch a picture", retouch},
	{"VLC: play a video", playVideo},
	{"GTK 4: set options", setOptions},
	{"VTE terminal: files and git", workInVTE},
	{"xterm: files and an editor", workInXterm},
	{"Thunar and Mousepad: copy and drag", copyAndDrag},
}
