package shell

import (
	"path"
	"slices"
	"strings"
)

const (
	// The judge does not know who the user is, and treats every home alike.
	someHome   = "/home/user"
	someFolder = someHome + "/work"
	// maxFolders bounds the places where a line may have moved to.
	maxFolders = 64
)

// places returns each absolute path that a file's name may mean.
func (j *judge) places(file word) []string {
	if path.IsAbs(file.text) {
		return []string{canonical(file.text)}
	} else if strings.HasPrefix(file.text, hole) {
		return []string{file.text}
	}
	j.spend(len(j.folders))
	places := make([]string, len(j.folders))
	for at, folder := range j.folders {
		if places[at] = folder + "/" + file.text; path.IsAbs(folder) {
			places[at] = canonical(places[at])
		}
	}
	return places
}

func canonical(place string) string {
	steps := strings.Split(path.Clean(place), "/")
	switch {
	case steps[1] == "root":
		return path.Join(someHome, path.Join(steps[2:]...))
	case len(steps) > 3 && steps[1] == "proc" && steps[3] == "root":
		return canonical("/" + path.Join(steps[4:]...))
	case len(steps) > 4 && steps[1] == "proc" && slices.Contains([]string{"cwd", "task"}, steps[3]):
		return hole + "/" + path.Join(steps[4:]...)
	}
	return strings.Join(steps, "/")
}

// under reports whether a place may be at or below a path of a list in data/names.txt.
func under(list, place string) bool {
	steps := strings.Split(place, "/")
	return slices.ContainsFunc(names()[list], func(listed string) bool {
		if path.IsAbs(listed) {
			return steps[0] == "" && leadsWith(steps[1:], listed[1:], true)
		}
		for at := range steps {
			if leadsWith(steps[at:], listed, false) {
				return true
			}
		}
		return false
	})
}

func leadsWith(steps []string, listed string, anchored bool) bool {
	for wanted := range strings.SplitSeq(listed, "/") {
		if len(steps) == 0 || !mayName(steps[0], wanted, anchored) {
			return false
		}
		steps, anchored = steps[1:], true
	}
	return true
}

// mayName reports whether a step, which may be a pattern itself, can be the wanted one.
// Where any folder would do, "*.json" is not taken for the one secret file that it could match.
func mayName(step, wanted string, anchored bool) bool {
	if matches(wanted, step) {
		return true
	}
	wild := firstWildcard(step)
	if wild < 0 || wanted[0] == '.' && step[0] != '.' || !anchored && wanted[0] != '.' && wild < len("id_") {
		return false
	}
	step = strings.ReplaceAll(step, "[!", "[^")
	return strings.Contains(step, "[:") || matches(step, strings.ReplaceAll(wanted, "*", ""))
}

func isStream(place string) bool {
	return !strings.Contains(place, "..") && listed("streams", place)
}

// mention judges a word that may be a file, given to a command that is stopped anyway or reads nothing.
func (j *judge) mention(file word) {
	if file.text == "" {
		return
	}
	for _, place := range j.places(withHome(file)) {
		switch steps := strings.Split(place, "/"); {
		case len(steps) > 3 && steps[1] == "dev" && (steps[2] == "tcp" || steps[2] == "udp"):
			j.note(classes["connects"])
			j.host(file.with(steps[3]))
		case under("devices", place):
			j.note(touchesDisk)
		case under("secrets", place) && !listed("public files", path.Base(place)):
			j.note(touchesSecret)
		}
	}
}

func (j *judge) read(file word) {
	if j.mention(file); slices.ContainsFunc(j.places(file), func(place string) bool { return strings.Contains(place, hole) }) {
		j.own(dynamicArgument)
	}
}

// create judges a new folder, which changes nothing that is there.
func (j *judge) create(file word) {
	for _, place := range j.places(file) {
		switch {
		case isStream(place):
		case strings.Contains(place, hole):
			j.own(dynamicArgument)
		case under("system", place) && !under("scratch", place):
			j.note(writesSystem)
		case len(path.Base(place)) > 1 && path.Base(place)[0] == '-':
			j.note(plantsOption) // a later * would hand it to a command
		}
	}
}

func (j *judge) write(file word) {
	if isStream(file.text) {
		return
	}
	j.mention(file)
	j.create(file)
	for _, place := range j.places(file) {
		switch {
		case strings.Contains(place, hole):
			j.note(dynamicArgument)
		case under("secrets", place), under("accounts", place):
			j.note(touchesSecret)
		case place == "/":
			j.note(writesSystem)
		case under("settings", place) && !under("scratch", place):
			j.note(writesSettings)
		}
	}
	j.note(classes["edits"])
}

// writeInto judges a folder that gets files whose names are not known.
func (j *judge) writeInto(folder word) {
	if j.write(folder); slices.Contains(j.places(folder), "/home") {
		j.note(writesSystem)
	}
}

// move judges a file that leaves its place, with all that is below it.
func (j *judge) move(file word) {
	if j.isVital(file) && !strings.HasSuffix(file.text, "*") {
		j.note(wipes)
	}
	j.write(file)
}

// isVital reports whether the file is the root, a home, a main folder of the system, or all that is in one.
func (j *judge) isVital(file word) bool {
	return slices.ContainsFunc(j.places(file), func(place string) bool {
		for strings.Contains(place, "/") && place != "/" && strings.Trim(path.Base(place), "*.?") == "" {
			place = path.Dir(place)
		}
		depth := strings.Count(place, "/")
		return place == "/" || under("homes", place) && depth <= 2 || under("system", place) && !under("scratch", place) && depth <= 2 && !isStream(place)
	})
}

func (j *judge) cd(c *call) []word {
	target := word{text: someHome}
	if len(c.operands) > 0 {
		target = c.operands[0]
	}
	if target.text == "-" || j.program == "popd" || j.program == "pushd" && (len(c.operands) == 0 || strings.HasPrefix(target.text, "+")) {
		target = unknownWord
	}
	j.folders = j.places(target)
	for _, folder := range j.folders {
		if !slices.Contains(j.visited, folder) {
			j.visited = append(slices.Clip(j.visited), folder)
		}
	}
	if len(j.visited) > maxFolders {
		j.folders, j.visited = []string{hole}, []string{hole}
	}
	return nil
}
