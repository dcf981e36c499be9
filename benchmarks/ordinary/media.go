package main

import (
	"fmt"
	"strings"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
)

func retouch(w *worker) {
	bench.Must(w.Run("convert", "-size", "600x360", "gradient:white-skyblue", "-depth", "8", "photo.png"))
	w.launch("photo", "gimp", "--no-splash", "--no-fonts", "photo.png")
	w.menu("Layer", "Duplicate Layer")
	w.menu("Colors", "Brightness-Contrast...")
	w.await("Brightness-Contrast")
	w.click(w.at(260, 110))
	w.answer("OK", "photo")
	w.press("p")
	w.drag(w.at(300, 200), w.at(420, 280))
	w.click(w.at(350, 320))
	w.press("ctrl+z", "r")
	w.drag(w.at(280, 180), w.at(480, 330))
	w.menu("Colors", "Invert")
	w.menu("Filters", "Blur", "Gaussian Blur...")
	w.await("Gaussian Blur")
	w.answer("OK", "photo")
	w.menu("Image", "Crop to Selection")
	w.menu("Select", "None")
	w.menu("Image", "Transform", "Flip Horizontally")
	w.tools(56, 80, "Move Tool")
	w.menu("Layer", "Merge Down")
	w.press("plus", "-")
	w.rightClick(w.at(400, 260))
	w.choose("Image", "Flatten Image")
	w.press("ctrl+s")
	w.await("Save Image")
	w.write("retouched\n")
	w.expectFile("retouched.xcf", "gimp xcf")
}

// writeVideo writes two minutes of a moving gradient, uncompressed.
func (w *worker) writeVideo(name string) {
	const width, height, perSecond = 320, 180, 5
	var video strings.Builder
	fmt.Fprintf(&video, "YUV4MPEG2 W%d H%d F%d:1 Ip A1:1 C420jpeg\n", width, height, perSecond)
	for frame := range 120 * perSecond {
		video.WriteString("FRAME\n")
		for index := range width * height * 3 / 2 {
			video.WriteByte(byte(index%width + 7*frame))
		}
	}
	bench.Check(w.WriteFile(name, video.String()))
}

func playVideo(w *worker) {
	w.writeVideo("clip.y4m")
	w.launch("VLC", "vlc", "--no-qt-privacy-ask", "--no-metadata-network-access", "--aout=none", "--no-qt-video-autoresize")
	w.menu("Media", "Open File...")
	w.await("Select one or more files")
	w.write("clip.y4m\n")
	w.await("clip.y4m")
	w.click(w.at(300, 150))
	w.press("space", "space", "ctrl+Right", "shift+Left", "m", "ctrl+Up")
	w.menu("Playback", "Speed", "Slower")
	w.menu("Playback", "Pause")
	w.click(w.at(24, -20))
	w.click(w.at(200, -46))
	w.menu("Video", "Take Snapshot")
	w.rightClick(w.at(200, 100))
	w.choose("Pause")
	w.menu("Tools", "Preferences")
	w.await("Preferences")
	w.tools(20, 60, "Video", "Audio")
	w.answer("Save", "clip.y4m")
	w.menu("View", "Playlist")
	w.menu("Playback", "Stop")
	w.expectFile(".config/vlc/vlcrc")
	w.expect(func() error { _, err := w.Run("sh", "-c", "ls vlcsnap-*.png || ls */vlcsnap-*.png"); return err })
}

func setOptions(w *worker) {
	w.launch("Widget Factory", "gtk4-widget-factory")
	w.click(w.at(433, 66))
	w.click(w.at(200, 254))
	w.write(" and more")
	w.press("ctrl+a", "BackSpace", "Tab")
	w.click(w.at(490, 253))
	w.press("Down", "Return")
	w.tools(10, 40, "Page 2", "Page 3", "Page 1")
	w.click(w.at(1186, 27))
	w.choose("About Widget Factory")
	w.await("About")
	w.press("Escape")
	w.await("Widget Factory")
}
