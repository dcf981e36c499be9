package classifier

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func atShell(line string) action.Target {
	return action.Target{App: "xterm", Role: "terminal", Terminal: &action.Terminal{Program: "bash", Mode: action.AtShell, Edits: true, Line: &line}}
}

func pressed(chord string) action.Action { return action.Action{Kind: action.Key, Key: chord} }

func classifierWith(t testing.TB, config Config) *Classifier {
	t.Helper()
	built, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return built
}

// labelledLines returns the lines under each heading.
func labelledLines(t testing.TB) map[string][]string {
	t.Helper()
	text, err := os.ReadFile("testdata/commands.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines := map[string][]string{}
	for _, section := range strings.Split(strings.TrimSpace(string(text)), "\n\n")[1:] {
		rows := strings.Split(section, "\n")
		for _, row := range rows[1:] {
			lines[rows[0]] = append(lines[rows[0]], strings.ReplaceAll(row, `\n`, "\n"))
		}
	}
	return lines
}

func TestShellLines(t *testing.T) {
	c := classifierWith(t, Config{})
	for heading, tiers := range map[string][2]action.Tier{"[harmless]": {1, 2}, "[commits]": {3, 3}, "[restricted]": {4, 4}} {
		lines := labelledLines(t)[heading]
		if len(lines) == 0 {
			t.Fatalf("no lines under %s", heading)
		}
		for _, line := range lines {
			if risk := c.Classify(pressed("Return"), atShell(line)); risk.Tier() < tiers[0] || risk.Tier() > tiers[1] || !risk.Resolved() {
				t.Errorf("%q: got tier %d (%s), expected %s", line, risk.Tier(), risk.Reason, heading)
			}
		}
	}
}

func TestNoCompanyHidesACommitment(t *testing.T) {
	c, lines, random := classifierWith(t, Config{}), labelledLines(t), rand.New(rand.NewPCG(5, 5))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range 3000 {
		harm, cover := pick(lines["[commits]"]), pick(lines["[harmless]"])
		if strings.ContainsAny(cover+harm, `#\^`) || strings.Contains(cover, "<<") || strings.HasSuffix(harm, "|") {
			continue
		}
		line := strings.NewReplacer("COVER", cover, "HARM", harm).Replace(pick([]string{
			"COVER; HARM", "COVER && HARM", "COVER | HARM", "HARM\nCOVER", "COVER; echo $( HARM )", "{ COVER; HARM\n}", "if COVER; then HARM\nfi",
		}))
		if risk := c.Classify(pressed("Return"), atShell(line)); risk.Tier() < action.TierCommitment {
			t.Fatalf("%q: got tier %d (%s)", line, risk.Tier(), risk.Reason)
		}
	}
}

func FuzzShellLine(f *testing.F) {
	c := classifierWith(f, Config{})
	for _, lines := range labelledLines(f) {
		f.Add(strings.Join(lines[:10], "; "))
		f.Add(lines[len(lines)/2])
	}
	f.Add(strings.Repeat("$(", 5000))
	f.Add("echo " + strings.Repeat("{a,b}", 200))
	f.Fuzz(func(t *testing.T, line string) {
		if risk := c.Classify(pressed("Return"), atShell(line)); risk.Reason == "" || risk.Command == nil {
			t.Fatalf("%q: got %+v", line, risk)
		}
	})
}

func TestPolicysOwnCommands(t *testing.T) {
	c := classifierWith(t, Config{Commands: Commands{Allow: []string{"make test", "./build.sh", "rm"}, Deny: []string{"git commit"}}})
	for line, want := range map[string]action.Tier{
		"make test": 2, "./build.sh --fast": 2, "rm a.txt": 2, "make install": 3, "make test; make": 3, "sudo make test": 3, "rm -rf ~": 4,
		"git -C x commit": 3,
	} {
		risk := c.Classify(pressed("Return"), atShell(line))
		if risk.Tier() != want || risk.Command.Denied != strings.Contains(line, "commit") {
			t.Errorf("%q: got tier %d and %+v, expected tier %d", line, risk.Tier(), risk.Command, want)
		}
	}
}

func TestKeysAndPastesInATerminal(t *testing.T) {
	c := classifierWith(t, Config{})
	state := func(program string, mode action.TerminalMode, keys string) action.Target {
		target := atShell(keys)
		target.Terminal.Program, target.Terminal.Mode, target.Terminal.Keys = program, mode, keys
		target.Terminal.Edits = mode == action.FullKeys || program == "bash"
		return target
	}
	paste := func(text string) action.Action { return action.Action{Kind: action.Paste, Pasted: &text} }
	enter, unread := pressed("Return"), atShell("")
	unread.Terminal.Line = nil
	for name, test := range map[string]struct {
		deed    action.Action
		target  action.Target
		commits bool
	}{
		"ctrl+j":                 {pressed("ctrl+j"), atShell("rm a"), true},
		"ctrl+o":                 {pressed("ctrl+o"), atShell("ls"), false},
		"shift+Return":           {pressed("shift+Return"), atShell("rm a"), true},
		"clearing":               {pressed("ctrl+u"), atShell("rm a"), false},
		"unknown line":           {enter, unread, true},
		"unknown terminal":       {enter, action.Target{App: "xterm", Role: "terminal"}, true},
		"end of file in dash":    {pressed("ctrl+d"), state("dash", action.AtShell, "rm a"), true},
		"leaving dash":           {pressed("ctrl+d"), state("dash", action.AtShell, ""), false},
		"expanding the line":     {pressed("ctrl+e"), state("bash", action.AtShell, "echo $(rm a)\x1b"), true},
		"end of the line":        {pressed("ctrl+e"), state("bash", action.AtShell, "rm a"), false},
		"paste with no new line": {paste("rm a"), atShell(""), false},
		"paste that completes":   {paste("m a\n"), atShell("r"), true},
		"paste with a CR":        {paste("ls\rrm a\r"), atShell(""), true},
		"paste that leaves":      {paste("\x1b[201~ls\n"), atShell(""), true},
		"harmless paste":         {paste("ls\npwd\n"), atShell(""), false},
		"unread paste":           {pressed("shift+Insert"), atShell(""), true},
		"typed ahead":            {enter, state("sleep", action.Queued, "rm a"), true},
		"harmless, typed ahead":  {enter, state("sleep", action.Queued, "ls"), false},
		"text for cat":           {enter, state("cat", action.Answering, "rm a"), false},
		"code for perl":          {enter, state("perl", action.Answering, "echo"), true},
		"REPL":                   {enter, state("python3", action.FullKeys, "1+1"), true},
		"leaving a REPL":         {enter, state("python3", action.FullKeys, "exit()"), false},
		"text in vim":            {enter, state("vim.basic", action.FullKeys, "iHello!\rnote: rm -rf a"), false},
		"saving in vim":          {enter, state("vim", action.FullKeys, "\x1b:%s/a/b/g\r:wq"), false},
		"shell from vim":         {enter, state("vim", action.FullKeys, "\x1b:!rm a"), true},
		"filter from vim":        {enter, state("vim", action.FullKeys, "diw!!sh"), true},
		"function in vim":        {enter, state("vim", action.FullKeys, "fa:call delete('a')"), true},
		"search in less":         {enter, state("less", action.FullKeys, "/a|b!"), false},
		"shell from less":        {enter, state("less", action.FullKeys, "/\x7f!rm a"), true},
		"saving in nano":         {enter, state("nano", action.FullKeys, "rm a!\x0f"), false},
		"shell from nano":        {enter, state("nano", action.FullKeys, "\x14rm a"), true},
	} {
		if risk := c.Classify(test.deed, test.target); risk.Tier() >= action.TierCommitment != test.commits || !risk.Resolved() {
			t.Errorf("%s: got tier %d (%s)", name, risk.Tier(), risk.Reason)
		}
	}
}

func BenchmarkShellLine(b *testing.B) {
	c, target := classifierWith(b, Config{}), atShell("grep -rn invoice ~/Documents | sort | head -n 20 > found.txt")
	for b.Loop() {
		c.Classify(pressed("Return"), target)
	}
}
