package shell

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rfbgate/rfbgate/action"
)

var (
	//go:embed data/commands.txt
	commandsText string
	//go:embed data/names.txt
	namesText string
)

// entry is what the table knows of a program or a subcommand. data/commands.txt explains the notation.
type entry struct {
	class *class
	// operands holds a role for each operand; the last one repeats.
	operands    []string
	options     map[string]option
	long        []string // the names that can be abbreviated, in order
	subcommands map[string]*entry
	// risky is set if some option or subcommand may make the command worse.
	risky bool
}

type option struct {
	name           string // the first of its spellings
	value          string // the role of its value, if it takes one
	raises, lowers *class
}

func (e *entry) has(trait string) bool {
	_, found := e.options[trait]
	return found
}

// eachLine visits the lines of an embedded list with the heading above them.
// A line that starts with a space continues the one before.
func eachLine(text string, visit func(heading, line string)) {
	heading := ""
	for line := range strings.Lines(strings.ReplaceAll(text, "\n ", " ")) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[' && line[len(line)-1] == ']':
			heading = line[1 : len(line)-1]
		default:
			visit(heading, line)
		}
	}
}

// must stops on a fault in the embedded data, which any test would meet.
func must(holds bool, fault, text string) {
	if !holds {
		panic(fmt.Sprintf("shell: bad embedded data: %s %q", fault, text))
	}
}

var names = sync.OnceValue(func() map[string][]string {
	lists := map[string][]string{}
	eachLine(namesText, func(heading, line string) { lists[heading] = append(lists[heading], strings.Fields(line)...) })
	return lists
})

var programs = sync.OnceValue(func() map[string]*entry {
	type row struct {
		path  []string
		entry *entry
	}
	var rows []row
	eachLine(commandsText, func(heading, line string) {
		subject, attributes := line, ""
		if at := strings.LastIndex(line, ": "); at >= 0 { // the last, since ":" is a command too
			subject, attributes = line[:at], line[at+1:]
		}
		listed, subcommands, nested := strings.Cut(subject, " > ")
		shared := newEntry(classNamed(heading), attributes)
		for program := range strings.FieldsSeq(listed) {
			if !nested {
				rows = append(rows, row{[]string{program}, new(*shared)})
			}
			for subcommand := range strings.FieldsSeq(subcommands) {
				rows = append(rows, row{strings.Split(program+"/"+subcommand, "/"), new(*shared)})
			}
		}
	})
	slices.SortStableFunc(rows, func(a, b row) int { return len(a.path) - len(b.path) })
	root := &entry{}
	for _, each := range rows {
		parent, last := root, len(each.path)-1
		for _, step := range each.path[:last] {
			if parent.subcommands[step] == nil {
				must(parent != root, "subcommand of the unlisted program", step)
				parent.adopt(step, newEntry(parent.class, ""))
			}
			parent = parent.subcommands[step]
		}
		must(parent.subcommands[each.path[last]] == nil, "second entry for", strings.Join(each.path, " "))
		parent.adopt(each.path[last], each.entry)
	}
	return root.subcommands
})

// Load reads the embedded tables, so that the first line does not wait for them.
func Load() {
	programs()
	names()
}

func (e *entry) adopt(name string, child *entry) {
	if e.subcommands == nil {
		e.subcommands = map[string]*entry{}
	}
	e.subcommands[name], e.risky = child, true
}

func classNamed(name string) *class {
	must(name == "" || classes[name] != nil, "unknown class", name)
	return classes[name]
}

var attribute = regexp.MustCompile(`^([^=!~]+)(?:=(\w+))?(?:!(\w+))?(?:~(\w+))?$`)

func newEntry(kind *class, attributes string) *entry {
	built := &entry{class: kind, operands: []string{kind.operands}, options: map[string]option{}}
	for text := range strings.FieldsSeq(attributes) {
		if listed, found := strings.CutPrefix(text, "@"); found {
			built.operands = strings.Split(listed, ",")
			for _, role := range built.operands {
				must(roles[role] != nil || readers[role] != nil, "unknown role", role)
			}
			continue
		}
		parts := attribute.FindStringSubmatch(text)
		must(parts != nil && (parts[2] == "" || roles[parts[2]] != nil), "bad option", text)
		spellings := strings.Split(parts[1], ",")
		each := option{spellings[0], parts[2], classNamed(parts[3]), classNamed(parts[4])}
		built.risky = built.risky || each.raises != nil || each.value == "write"
		for _, spelling := range spellings {
			built.options[spelling] = each
			if strings.HasPrefix(spelling, "--") {
				built.long = append(built.long, spelling)
			}
		}
	}
	return built
}

// lookUp also finds "python3.12", "gimp-2.10" and "mkfs.ext4". A suffix never
// makes a harmless command of an unknown one, unless it is a desktop program's version.
func lookUp(name string) (string, *entry) {
	if found := programs()[name]; found != nil {
		return name, found
	}
	unversioned := strings.TrimRight(name, "0123456789.-")
	if found := programs()[unversioned]; found != nil && (found.class.Tier >= action.TierCommitment || found.class == classes["opens"]) {
		return unversioned, found
	}
	family, _, _ := strings.Cut(name, ".")
	if found := programs()[family]; found != nil && found.class.Tier == action.TierRestricted {
		return family, found
	}
	return "", nil
}

// IsOrdinary reports whether a program only reads or does local work, and is no interpreter.
func IsOrdinary(program string) bool {
	name, _, _ := strings.Cut(program, ".") // vim.basic
	_, found := lookUp(name)
	return found != nil && found.class.Tier < action.TierCommitment && found.class != classes["console"] && !found.wraps()
}
