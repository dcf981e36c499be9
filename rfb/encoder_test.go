package rfb

import (
	"bytes"
	"compress/zlib"
	"image"
	"image/color"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"slices"
	"testing"
)

// referenceViewer is a slow decoder for any pixel format. It shares no code
// with the product's.
type referenceViewer struct {
	t          *testing.T
	format     pixelFormat
	compressed map[encoding]*bytes.Buffer
	inflaters  map[encoding]io.Reader
	pixels     map[image.Point]uint32
	tileKinds  map[int]bool
}

func (v *referenceViewer) number(from io.Reader, size int, bigEndian bool) (value uint32) {
	wire := make([]byte, size)
	if _, err := io.ReadFull(from, wire); err != nil {
		v.t.Fatal(err)
	}
	if !bigEndian {
		slices.Reverse(wire)
	}
	for _, part := range wire {
		value = value<<8 | uint32(part)
	}
	return value
}

func (v *referenceViewer) readUpdate(wire io.Reader) {
	field := func(size int) int { return int(v.number(wire, size, true)) }
	for range field(4) {
		x, y, width, height, as := field(2), field(2), field(2), field(2), encoding(field(4))
		from := wire
		if as != encodingRaw {
			_, err := io.CopyN(v.compressed[as], wire, int64(field(4)))
			if err == nil && v.inflaters[as] == nil {
				v.inflaters[as], err = zlib.NewReader(v.compressed[as])
			}
			check(v.t, err)
			from = v.inflaters[as]
		}
		if as != encodingZRLE {
			for index := range width * height {
				v.pixels[image.Pt(x+index%width, y+index/width)] = v.number(from, int(v.format.bitsPerPixel/8), v.format.bigEndian)
			}
			continue
		}
		for top := 0; top < height; top += 64 {
			for left := 0; left < width; left += 64 {
				across := min(64, width-left)
				for index, value := range v.readTile(from, across, min(64, height-top)) {
					v.pixels[image.Pt(x+left+index%across, y+top+index/across)] = value
				}
			}
		}
	}
}

func (v *referenceViewer) compactPixel(from io.Reader) uint32 {
	f := v.format
	used := uint32(f.max[0])<<f.shift[0] | uint32(f.max[1])<<f.shift[1] | uint32(f.max[2])<<f.shift[2]
	switch compact := f.bitsPerPixel == 32 && f.depth <= 24; {
	case compact && used < 1<<24:
		return v.number(from, 3, f.bigEndian)
	case compact && used%256 == 0:
		return v.number(from, 3, f.bigEndian) << 8
	}
	return v.number(from, int(f.bitsPerPixel/8), f.bigEndian)
}

func (v *referenceViewer) readTile(from io.Reader, width, height int) (values []uint32) {
	next := func() int { return int(v.number(from, 1, true)) }
	runLength := func() int {
		for length := 1; ; length += 255 {
			if part := next(); part != 255 {
				return length + part
			}
		}
	}
	kind := next()
	v.tileKinds[kind] = true
	palette := make([]uint32, kind%128)
	for index := range palette {
		palette[index] = v.compactPixel(from)
	}
	for len(values) < width*height {
		value, length := uint32(0), 1
		switch {
		case kind == 0:
			value = v.compactPixel(from)
		case kind == 1:
			value = palette[0]
		case kind == 128:
			value, length = v.compactPixel(from), runLength()
		case kind > 128:
			index := next()
			if value = palette[index%128]; index >= 128 {
				length = runLength()
			}
		default:
			bits := []int{2: 1, 3: 2, 4: 2, 5: 4}[min(kind, 5)]
			for x := 0; x < width; {
				for packed, shift := next(), 8-bits; shift >= 0 && x < width; shift, x = shift-bits, x+1 {
					values = append(values, palette[packed>>shift%(1<<bits)])
				}
			}
			continue
		}
		values = append(values, slices.Repeat([]uint32{value}, length)...)
	}
	return values
}

func randomFormat(random *rand.Rand) pixelFormat {
	layouts := [][4]int{{8, 3, 3, 2}, {8, 1, 1, 1}, {16, 5, 6, 5}, {16, 5, 5, 5}, {32, 8, 8, 8}, {32, 8, 8, 8}, {32, 10, 10, 10}, {32, 5, 6, 5}}
	layout := layouts[random.IntN(len(layouts))]
	depth := layout[1] + layout[2] + layout[3]
	format := pixelFormat{bitsPerPixel: uint8(layout[0]), depth: uint8(depth), bigEndian: random.IntN(2) == 0}
	if random.IntN(4) == 0 {
		format.depth = format.bitsPerPixel
	}
	shift := (layout[0] - depth) * random.IntN(3) / 2
	for _, channel := range random.Perm(3) {
		format.max[channel], format.shift[channel] = 1<<layout[1+channel]-1, uint8(shift)
		shift += layout[1+channel]
	}
	return format
}

func randomArea(random *rand.Rand, size image.Point) image.Rectangle {
	return image.Rect(random.IntN(size.X+1), random.IntN(size.Y+1), random.IntN(size.X+1), random.IntN(size.Y+1))
}

func (v *referenceViewer) expect(at image.Point, colour color.RGBA) {
	for channel, level := range []uint8{colour.R, colour.G, colour.B} {
		limit := uint32(v.format.max[channel])
		value, painted := v.pixels[at]
		if got := value >> v.format.shift[channel] & limit; !painted || float64(got) != math.Round(float64(level)*float64(limit)/255) {
			v.t.Fatalf("%+v: got %#x at %v, expected %v", v.format, value, at, colour)
		}
	}
}

func TestEveryFormatAndEncodingRoundTrips(t *testing.T) {
	tileKinds := map[int]bool{}
	for seed := range 120 {
		random := seeded(seed)
		size := image.Pt(1+random.IntN(150), 1+random.IntN(100))
		screen := scribbledScreen(size, random)
		view := screen.NewView()
		viewer := referenceViewer{t: t, tileKinds: tileKinds, inflaters: map[encoding]io.Reader{},
			compressed: map[encoding]*bytes.Buffer{encodingZlib: {}, encodingZRLE: {}}}
		// The viewer changes its mind before each update.
		var formats []pixelFormat
		var encodings []encoding
		var wishes []byte
		for step := range 4 {
			formats = append(formats, []pixelFormat{nativeFormat, randomFormat(random)}[min(random.IntN(5), 1)])
			encodings = append(encodings, []encoding{encodingRaw, encodingZlib, encodingZRLE, encodingZRLE}[random.IntN(4)])
			wishes = slices.Concat(wishes, setPixelFormat(formats[step]), setEncodings(7, encodings[step], encodingZlib), keyA)
		}
		server, heard := acceptScript(t, size, wishes)
		for step, format := range formats {
			_, err := server.Read()
			check(t, err)
			if step == 3 {
				screen.ShowBanner("no")
			}
			scribble(screen, []image.Rectangle{randomArea(random, size), {Max: size}}[step%2], random)
			frame, areas := view.Update(everywhere, true)
			check(t, server.WriteUpdate(frame, areas))
			if len(areas) > 0 && encoding(be.Uint32(heard.Bytes()[12:])) != encodings[step] {
				t.Fatalf("seed %d: the preferred encoding %d was not used", seed, encodings[step])
			}
			viewer.format, viewer.pixels = format, map[image.Point]uint32{}
			if viewer.readUpdate(heard); heard.Len() > 0 {
				t.Fatalf("seed %d: %d bytes too many", seed, heard.Len())
			}
			for _, area := range areas {
				for index := range area.Dx() * area.Dy() {
					at := area.Min.Add(image.Pt(index%area.Dx(), index/area.Dx()))
					viewer.expect(at, frame.At(at.X, at.Y).(color.RGBA))
				}
			}
		}
		view.Close()
	}
	for _, kind := range []int{0, 1, 2, 3, 4, 5, 16, 128, 130, 255} {
		if !tileKinds[kind] {
			t.Errorf("no tile of kind %d was tried", kind)
		}
	}
}

func TestClientFollowsServer(t *testing.T) {
	for seed := range 40 {
		random := seeded(seed)
		near, far := net.Pipe() // ZRLE
		if seed%4 == 0 {
			near, far = tcpPair(t) // Raw
		}
		source := scribbledScreen(image.Pt(130, 70), random)
		go func() { _ = serve(far, ServerConfig{NoPassword: true}, source, nil) }()
		client, screen := follow(t, near, ClientConfig{})
		check(t, samePicture(screen.Crop(everywhere), source.Crop(everywhere)))
		view := screen.NewView()
		for range 8 {
			if random.IntN(4) == 0 {
				resizeScreen(source, image.Pt(1+random.IntN(200), 1+random.IntN(200)))
			}
			scribble(source, randomArea(random, source.Size()), random)
			for samePicture(screen.Crop(everywhere), source.Crop(everywhere)) != nil {
				select {
				case <-view.Changed():
				case <-client.life.Done():
					t.Fatalf("seed %d: %v", seed, client.Barrier(t.Context()))
				}
			}
		}
		view.Close()
	}
}

func TestNoAllocationPerFrame(t *testing.T) {
	for _, as := range []encoding{encodingRaw, encodingHextile, encodingZlib, encodingZRLE} {
		if allocations := testing.AllocsPerRun(20, videoPath(t, image.Rect(0, 0, 320, 200), as)); allocations > 0 {
			t.Errorf("encoding %d: got %v allocations a frame", as, allocations)
		}
	}
}
