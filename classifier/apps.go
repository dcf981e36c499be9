package classifier

import (
	"fmt"
	"strings"
	"sync"
)

// appKinds is the set of families that an application belongs to.
type appKinds uint16

const (
	editor appKinds = 1 << iota // works on an open document, with undo
	fileManager
	player
	browser
	mail
	chat
	terminal
	commandBox // runs what is typed into it
	database
	diskTool
	office
	ide
	painter
)

var appKindsByName = map[string]appKinds{
	"editor": editor, "files": fileManager, "player": player, "browser": browser, "mail": mail, "chat": chat,
	"terminal": terminal, "command-box": commandBox, "database": database, "disk-tool": diskTool,
	"office": office, "ide": ide, "painter": painter,
}

func (k appKinds) is(some appKinds) bool { return k&some != 0 }

var builtInApps = sync.OnceValue(func() map[string]appKinds {
	apps := map[string]appKinds{}
	readEmbeddedList("apps.txt", func(heading []string, app string) error {
		for _, name := range heading {
			if appKindsByName[name] == 0 {
				return fmt.Errorf("unknown family %q", name)
			}
			apps[app] |= appKindsByName[name]
		}
		return nil
	})
	return apps
})

// kindsOf finds an application by its name, then without a reverse-DNS prefix
// and without suffixes: "org.gnome.gedit", "gimp-2.10", "soffice.bin".
func (c *Classifier) kindsOf(app string) appKinds {
	app = strings.ToLower(app)
	if kinds := c.apps[app]; kinds != 0 {
		return kinds
	}
	if strings.Count(app, ".") >= 2 {
		if kinds := c.apps[app[strings.LastIndexByte(app, '.')+1:]]; kinds != 0 {
			return kinds
		}
	}
	for {
		cut := strings.LastIndexAny(app, "-. _")
		if cut < 0 {
			return 0
		}
		app = app[:cut]
		if kinds := c.apps[app]; kinds != 0 {
			return kinds
		}
	}
}
