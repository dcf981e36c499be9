package e2e

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/testenv"
)

// kills is raised under the tag apps.
var kills = 20

// TestKillsLoseNothing kills the gateway at seeded moments: during commitments
// under a grant, as an approval is given, while one is pending, and with a button and a modifier down.
func TestKillsLoseNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{Width: 960, Height: 640})
	r.desktop.Setenv("TESSDATA_PREFIX", t.TempDir()) // loading OCR would be a large part of each start
	r.asking()
	r.cli("approvals", "allow", r.askToSend().ID, "--always")
	r.awaitFired("Send")
	client := operator.Client{StateDir: r.gate.State}
	pending := func(agent *testenv.Agent) string {
		r.send(agent.Chords("F9"))
		for range 30_000 {
			if waiting := r.status().Pending; len(waiting) > 0 {
				return waiting[0].ID
			}
			time.Sleep(time.Millisecond)
		}
		r.Fatal("nothing is waiting")
		return ""
	}
	random := rand.New(rand.NewPCG(1, 2))
	var unanswered []string
	for round := range kills {
		agent, began := r.agent(), time.Now()
		switch round % 4 {
		case 0:
			before := len(orFail(r.mailer.State())(r).Fired)
			r.send(agent.Chords(slices.Repeat([]string{"ctrl+b"}, 10)...))
			r.await("the first of them", func(state testenv.MailerState) bool { return len(state.Fired) > before })
		case 1:
			r.must(client.Post(r.Context(), "approvals/"+pending(agent)+"/allow", operator.Order{}, new(any)))
		case 2:
			unanswered = append(unanswered, pending(agent))
			began = time.Now()
		case 3:
			r.must(agent.Key(0xffe3, true).Pointer(r.at("Italic"), testenv.LeftButton).Sync())
			began = time.Now()
		}
		// The next action takes about as long as the last, so this falls anywhere in it on any machine.
		time.Sleep(time.Duration(random.Float64() * float64(time.Since(began))))
		r.must(r.gate.Signal(syscall.SIGKILL))
		<-r.gate.Done()
		r.must(r.desktop.RestartGate(r.Context(), r.gate))
		r.await("nothing held", func(state testenv.MailerState) bool { return state.Held == 0 })
		r.expectRecordOfAllFired(round)
	}
	for _, id := range unanswered {
		r.awaitOutcome(id, action.Lapsed)
	}
	r.cli("log", "verify")
}

func (r *rig) expectRecordOfAllFired(round int) {
	r.Helper()
	fired, recorded := map[string]int{}, map[string]int{}
	for _, name := range orFail(r.mailer.State())(r).Fired {
		fired[name]++
	}
	for _, record := range r.records() {
		if record.Outcome == action.Pending {
			r.Fatalf("kill %d left %s", round, record.Summary())
		} else if record.Relayed && record.Tier == action.TierCommitment {
			recorded[record.Target.Name]++
		}
	}
	for name, count := range fired {
		if count > recorded[name] {
			r.Fatalf("after kill %d, the program saw %v and the log has %v", round, fired, recorded)
		}
	}
	if round == kills-1 {
		r.Logf("the program saw %v, and the log has %v", fired, recorded)
	}
}

func TestFullDiskRefusesAndSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).asking()
	// The limit would hit the file that takes diagnostics too, so nothing here relies on those.
	limitFiles := func(size uint64) {
		r.must(unix.Prlimit(r.gate.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	agent := r.agent().Pointer(r.at("Italic"), testenv.LeftButton)
	r.must(agent.Sync())
	limitFiles(0)
	r.expectCLIError("will not last through a restart", "stop")
	r.await("nothing held", func(state testenv.MailerState) bool { return state.Held == 0 })
	r.cli("resume")
	r.must(agent.Pointer(r.at("Italic"), 0).Click(r.at("Italic")).Type("lost").Sync())
	r.awaitBanner(true)
	if status := r.status(); status.LogError == "" {
		r.Errorf("got %+v", status)
	}
	limitFiles(unix.RLIM_INFINITY)
	r.clickBold()
	r.awaitBody("")
	r.cli("log", "verify")
}
