package wire

import (
	"context"
	"io"
	"net"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

type emptyDesktop struct{}

func (emptyDesktop) Inspect(context.Context, action.Query) action.Reading { return action.Reading{} }
func (emptyDesktop) Keymap(context.Context, string) (action.Keymap, error) {
	return action.Keymap{}, nil
}
func (emptyDesktop) Status(context.Context) Status { return Status{} }

// FuzzGatewayOutput feeds a helper whatever a gateway might say.
func FuzzGatewayOutput(f *testing.F) {
	f.Add(`{"id":1,"epoch":"e","op":"hello","version":1}
{"id":2,"op":"hold","hold":true}
{"op":"verdict","ticket":1,"allow":true}
{"id":3,"op":"inspect","deadline_ms":9,"query":{"at":{"x":1,"y":2},"key":"ctrl+s"}}
{"id":4,"op":"keymap","characters":"a"}
{"id":5,"op":"hold"}
`, false)
	f.Add("half a li\n"+`{"id":1,"op":"hello","version":7}`+"\n"+`{"id":2,"op":"status"}`+"\n", true)
	f.Fuzz(func(t *testing.T, output string, serial bool) {
		near, far := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, far) }()
		go func() { _, _ = io.WriteString(far, output); far.Close() }()
		server := &Server{Serial: serial}
		if server.Serve(t.Context(), near, emptyDesktop{}) == nil {
			t.Error("the end of the stream was no error")
		}
		server.changeBench(func() {
			if len(server.bench.judges) > 0 {
				t.Error("a gateway that has gone still judges requests")
			}
		})
	})
}
