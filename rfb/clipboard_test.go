package rfb

import (
	"bytes"
	"compress/zlib"
	"slices"
	"testing"
)

func TestCutTextIsLatin1(t *testing.T) {
	want := []byte{typeClientCutText, 0, 0, 0, 0, 0, 0, 3, 'a', 0xe9, '?'}
	if got := appendCutText(nil, typeClientCutText, "aé€"); !bytes.Equal(got, want) {
		t.Errorf("got % x, expected % x", got, want)
	}
}

func TestProvidedTextIsWholeOrDropped(t *testing.T) {
	deflated := func(claimed int, text string) []byte {
		var payload bytes.Buffer
		writer := zlib.NewWriter(&payload)
		if _, err := writer.Write(slices.Concat(be.AppendUint32(nil, uint32(claimed)), []byte(text))); err != nil || writer.Flush() != nil {
			t.Fatal(err)
		}
		return payload.Bytes()
	}
	if text, whole := inflateText(deflated(7, "é\r\nb!\x00")); !whole || text != "é\nb!" {
		t.Errorf("got %q, %t", text, whole)
	}
	for _, bad := range [][]byte{nil, []byte("not zlib"), deflated(9, "short"), deflated(2*maxCutText, string(make([]byte, 2*maxCutText)))} {
		if text, whole := inflateText(bad); whole {
			t.Errorf("got %.20q from a bad payload", text)
		}
	}
}
