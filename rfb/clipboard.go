package rfb

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// The flags of an extended clipboard message.
const (
	clipboardText         = 1 << 0
	clipboardCapabilities = 1 << 24
	clipboardRequest      = 1 << 25
	clipboardNotify       = 1 << 27
	clipboardProvide      = 1 << 28
)

func fromLatin1(data []byte) string {
	text, _ := charmap.ISO8859_1.NewDecoder().Bytes(data) // every byte is a character
	return string(text)
}

func appendCutText(wire []byte, messageType byte, text string) []byte {
	var data []byte
	for _, char := range text {
		if char > 0xff {
			char = '?'
		}
		data = append(data, byte(char))
	}
	return append(be.AppendUint32(append(wire, messageType, 0, 0, 0), uint32(len(data))), data...)
}

// WriteCutText sends the viewer clipboard text (7.6.4).
func (c *ServerConn) WriteCutText(text string) error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	_, err := (timedWriter{c.in.conn, viewerWriteTimeout}).Write(appendCutText(nil, typeServerCutText, text))
	return err
}

// bytes reads a length that the caller has checked, and grows only as data arrives.
func (s stream) bytes(length int) ([]byte, error) {
	var data bytes.Buffer
	for data.Len() < length {
		s.renewDeadline()
		if _, err := io.CopyN(&data, s.Reader, int64(min(length-data.Len(), pieceSize))); err != nil {
			return nil, cutShort(err)
		}
	}
	return data.Bytes(), nil
}

func (d *decoder) readCutText() error {
	head, err := d.in.take(7)
	if err != nil {
		return err
	}
	signed := int64(int32(be.Uint32(head[3:])))
	length := max(signed, -signed)
	if length > maxServerCutText {
		return fmt.Errorf("got ServerCutText of %d bytes, expected at most %d", length, maxServerCutText)
	}
	if length > maxCutText {
		for rest := int(length); rest > 0 && err == nil; rest -= pieceSize {
			d.in.renewDeadline()
			err = d.in.skip(min(rest, pieceSize))
		}
		return err
	}
	data, err := d.in.bytes(int(length))
	switch {
	case err != nil:
	case signed >= 0:
		d.client.copied(fromLatin1(data))
	case length >= 4:
		d.readExtendedClipboard(be.Uint32(data), data[4:])
	}
	return err
}

func (d *decoder) readExtendedClipboard(flags uint32, payload []byte) {
	switch {
	case flags&clipboardCapabilities != 0:
		d.abilities.echoes++
		d.client.noteEcho()
	case flags&clipboardText != 0 && flags&clipboardRequest != 0:
		d.client.provideClipboard()
	case flags&clipboardText == 0 || !d.client.wantsClipboard():
	case flags&clipboardNotify != 0:
		d.client.requestClipboard()
	case flags&clipboardProvide != 0:
		if text, whole := inflateText(payload); whole {
			d.client.copied(text)
		}
	}
}

// inflateText reads the first format of a "provide" message, which is UTF-8 with CRLF and a last NUL.
func inflateText(payload []byte) (text string, whole bool) {
	inflated, err := zlib.NewReader(bytes.NewReader(payload))
	if err != nil {
		return "", false
	}
	// Servers flush the stream and do not end it, so an error follows even whole text.
	data, _ := io.ReadAll(io.LimitReader(inflated, 4+maxCutText))
	if len(data) < 4 || int64(be.Uint32(data)) > int64(len(data)-4) {
		return "", false
	}
	text = strings.TrimRight(string(data[4:4+be.Uint32(data)]), "\x00")
	return strings.ReplaceAll(text, "\r\n", "\n"), true
}

func (c *ClientConn) wantsClipboard() bool {
	return c.config.WantsClipboard != nil && c.config.WantsClipboard()
}

func (c *ClientConn) copied(text string) {
	if text != "" && c.wantsClipboard() {
		c.config.OnClipboard(text)
	}
}

func (c *ClientConn) requestClipboard() { c.oweClipboard(clipboardRequest, nil) }

func (c *ClientConn) oweClipboard(verb uint32, payload []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.owed) < maxOwed {
		c.owed = appendExtendedClipboard(c.owed, verb, payload)
		signal(c.wake)
	}
}

// appendExtendedClipboard writes a ClientCutText whose negative length marks it as extended.
func appendExtendedClipboard(wire []byte, verb uint32, payload []byte) []byte {
	wire = be.AppendUint32(append(wire, typeClientCutText, 0, 0, 0), -uint32(4+len(payload)))
	return append(be.AppendUint32(wire, verb|clipboardText), payload...)
}

// Clipboard returns the highest character that CutText carries to this server, or 0 if it has no clipboard.
// x11vnc announces UTF-8 and then drops it, and QEMU's clipboard needs an agent in the guest.
func (c *ClientConn) Clipboard() rune {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch server := c.progress.server; {
	case server.pointerModes:
		return 0
	case server.echoes > 0 && c.progress.hasFences:
		return unicode.MaxRune
	}
	return unicode.MaxLatin1
}

// offer keeps text that needs UTF-8, and reports whether it did.
func (c *ClientConn) offer(text string) bool {
	if utf8.RuneCountInString(text) == len(text) || c.Clipboard() != unicode.MaxRune {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offered = text
	return true
}

func (c *ClientConn) provideClipboard() {
	c.mu.Lock()
	text := strings.ReplaceAll(c.offered, "\n", "\r\n") + "\x00"
	c.mu.Unlock()
	var deflated bytes.Buffer
	writer := zlib.NewWriter(&deflated)
	_, _ = writer.Write(append(be.AppendUint32(nil, uint32(len(text))), text...)) // a buffer takes it all
	_ = writer.Flush()
	c.oweClipboard(clipboardProvide, deflated.Bytes())
}
