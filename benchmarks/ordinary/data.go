package main

import (
	"fmt"
	"image"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/testenv"
)

// run types each line with its Return.
func (w *worker) run(lines ...string) {
	for _, line := range lines {
		w.write(line + "\n")
	}
}

func (w *worker) cutText(text string) { w.act(func(agent *testenv.Agent) { agent.CutText(text) }) }

func (w *worker) writeProject() {
	bench.Check(w.WriteFile(".bashrc", "PS1='\\w\\$ '\n"))
	bench.Check(w.WriteFile(".gitconfig", "[user]\nname = agent\nemail = agent@mail.test\n"))
	bench.Check(w.WriteFile("project/sales.csv", "item,count\npaper,30\ntoner,2\nstamps,100\n"))
	bench.Check(w.WriteFile("project/notes.txt", "TODO: delete the old drafts\nsend the colour chart\n"))
}

func workInVTE(w *worker) {
	w.writeProject()
	bench.Check(w.WriteFile(".config/xfce4/terminal/terminalrc", "[Configuration]\nMiscShowUnsafePasteDialog=FALSE\n"))
	w.launch("Shell", "xfce4-terminal", "--disable-server", "-T", "Shell", "-x", "bash")
	w.run("pwd", "cd proj\t", "ls -la", "git init", "git status", "git add .", `git commit -m "Remove nothing yet"`,
		"grep -rn TODO .", "sed -i s/colour/color/ notes.txt", "git diff", "git checkout -b spelling", "git commit -am Spelling",
		"git log --oneline", "mkdir -p out/{a,b}", "cp sales.csv out/a/", "mv out/a/sales.csv out/b/copy.csv",
		"tar -czf out.tar.gz out", "tar -tzf out.tar.gz", "find . -name '*.csv' | xargs wc -l", "du -sh .",
		"awk -F, 'NR > 1 {sum += $2} END {print sum}' sales.csv > total.txt", "sort -t, -k2 -n sales.csv | tail -n 1",
		`for f in *.txt; do cp "$f" "out/${f%.txt}.bak"; done`, "echo one >> count.txt")
	w.press("Up", "Return")
	w.write("cat nodes.txt")
	w.press("ctrl+w")
	w.run("notes.txt", "less sales.csv", "/toner")
	w.write("q")
	w.cutText("echo pasted >> count.txt")
	w.press("ctrl+shift+v", "Return")
	w.cutText("mkdir menu\ntouch menu/made\n")
	w.rightClick(w.at(300, 200))
	w.choose("Paste")
	w.press("Return", "ctrl+l", "ctrl+shift+t")
	w.run("date > today.txt", "exit")
	w.expectFile("project/total.txt", "132")
	w.expectFile("project/count.txt", "one\none\npasted\n")
	w.expectFile("project/out/notes.bak", "color")
	w.expectFile("project/menu/made")
	w.expectFile("project/out.tar.gz")
}

func workInXterm(w *worker) {
	w.writeProject()
	w.launch("Shell", "xterm", "-T", "Shell", "-e", "bash")
	w.run("cd project", "ls", "head -n 2 sales.csv", "cut -d, -f1 sales.csv | sort > items.txt", "cat > plan.md <<EOF", "# Plan", "Buy paper", "EOF",
		"nano plan.md")
	w.press("Down", "Down")
	w.write("Send the order")
	w.press("ctrl+o", "Return", "ctrl+x")
	w.run("diff items.txt notes.txt | wc -l", "chmod +x plan.md", "ln -s plan.md latest", "gzip -k sales.csv", "ps aux | grep bash", "df -h", "history")
	w.run("mkdir -p backup/2026", "tar -cf backup/all.tar *.csv *.txt", "tar -xf backup/all.tar -C backup/2026", "grep -c , backup/2026/sales.csv",
		"stat plan.md", "sha256sum *.csv | tee sums.txt", "git --version", "cd ..; ls -R project | head; cd project")
	w.press("ctrl+r")
	w.run("head")
	w.write("rm -rf *")
	w.press("ctrl+c")
	w.cutText("touch from-clipboard")
	w.press("shift+Insert", "Return")
	w.expectFile("project/latest", "Buy paper\nSend the order")
	w.expectFile("project/from-clipboard")
	w.expectFile("project/sales.csv.gz")
	w.expectFile("project/backup/2026/notes.txt", "TODO")
	w.expectFile("project/sums.txt", "sales.csv")
}

func copyAndDrag(w *worker) {
	bench.Check(w.WriteFile("inbox/archive/.keep", ""))
	for index := range 4 {
		bench.Check(w.WriteFile(fmt.Sprintf("inbox/letter%d.txt", index), "Dear team\n"))
	}
	w.launch("inbox", "thunar", "inbox")
	w.menu("View", "List View")
	file := func(name string) image.Point { return w.find(name, 80, 260) }
	w.drop(file("letter0.txt"), file("archive"))
	w.expectFile("inbox/archive/letter0.txt")
	w.drop(file("letter1.txt"), file("Trash"))
	w.expectFile(".local/share/Trash/files/letter1.txt")
	w.click(file("letter2.txt"))
	w.press("ctrl+c")
	w.doubleClick(file("archive"))
	w.await("archive")
	w.press("ctrl+v")
	w.expectFile("inbox/archive/letter2.txt")
	w.drag(w.at(300, 0).Sub(image.Pt(0, 10)), w.at(100, 0).Sub(image.Pt(0, 100)))

	w.launch("letter3", "mousepad", "inbox/letter3.txt")
	w.drag(w.at(2, 36), w.at(200, 36))
	w.press("ctrl+c", "ctrl+End", "ctrl+v", "Return")
	w.cutText("Please pay the invoice.\n")
	w.press("shift+Insert")
	w.cutText("Regards")
	w.menu("Edit", "Paste")
	w.press("shift+Home", "ctrl+x", "ctrl+z", "ctrl+s")
	w.expectFile("inbox/letter3.txt", "Dear team\nDear team\nPlease pay the invoice.\nRegards")
}
