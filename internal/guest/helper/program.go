package helper

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// program is the identity of a process.
type program struct {
	// name is Target.App, and exe the executable's path.
	name, exe string
	// interpreted is set when the name is an interpreter's, for want of a script.
	interpreted bool
}

// stableNames gives one name to programs whose executables differ between packagings.
var stableNames = map[string]string{
	"chromium-browser": "chromium", "google-chrome": "chrome", "google-chrome-stable": "chrome",
	"firefox-esr": "firefox", "firefox-bin": "firefox", "thunderbird-bin": "thunderbird",
	"soffice.bin": "libreoffice", "soffice": "libreoffice", "oosplash": "libreoffice",
}

var (
	interpreter = regexp.MustCompile(`^(python|pypy|perl|ruby|lua|luajit|php|tclsh|wish|java|gjs|gjs-console|node|nodejs|mono|mono-sgen|dotnet|guile)[-0-9.]*$`)
	gimpVersion = regexp.MustCompile(`^gimp-[0-9.]+$`)
)

// valueOptions are interpreters' options whose next argument is not the script.
var valueOptions = setOf("-cp", "-classpath", "--class-path", "--module-path", "-W", "-X", "-r", "--require")

func programOf(pid int) program {
	exe, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	exe = strings.TrimSuffix(exe, " (deleted)")
	if exe != "" && !interpreter.MatchString(filepath.Base(exe)) {
		return identify(exe, nil)
	}
	// Password managers hide their executable from other processes, but not their arguments.
	arguments, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return identify(exe, strings.Split(strings.TrimRight(string(arguments), "\x00"), "\x00"))
}

func identify(exe string, argv []string) program {
	path := exe
	if path == "" && len(argv) > 0 {
		path = argv[0]
	}
	if path == "" {
		return program{}
	}
	p := program{name: strings.ToLower(filepath.Base(path)), exe: exe}
	if interpreter.MatchString(p.name) {
		script := scriptOf(argv)
		if p.interpreted = script == ""; !p.interpreted {
			p.name = script
		}
	}
	if stable, found := stableNames[p.name]; found {
		p.name = stable
	} else if gimpVersion.MatchString(p.name) {
		p.name = "gimp"
	}
	return p
}

func scriptOf(argv []string) string {
	for index := 1; index < len(argv); index++ {
		switch argument := argv[index]; {
		case argument == "-c", argument == "-e", argument == "-":
			return ""
		case valueOptions[argument]:
			index++
		case !strings.HasPrefix(argument, "-"):
			name := strings.ToLower(filepath.Base(argument))
			if extension := filepath.Ext(name); scriptExtensions[extension] {
				return strings.TrimSuffix(name, extension)
			}
			return name
		}
	}
	return ""
}

var scriptExtensions = setOf(".py", ".pyw", ".pyc", ".pl", ".rb", ".lua", ".php", ".tcl", ".jar", ".js", ".mjs", ".exe", ".dll", ".scm")

// working reports whether any thread of a process is running or waiting to run.
func working(pid int) bool {
	folder := fmt.Sprintf("/proc/%d/task/", pid)
	threads, _ := os.ReadDir(folder)
	for _, thread := range threads {
		stat, _ := os.ReadFile(folder + thread.Name() + "/stat")
		// The state follows the thread's name, which is in brackets and may hold any character.
		if at := bytes.LastIndexByte(stat, ')') + 2; at < len(stat) && (stat[at] == 'R' || stat[at] == 'D') {
			return true
		}
	}
	return false
}

func setOf(members ...string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}
