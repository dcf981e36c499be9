package tty

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// maxLineBytes is above the longest line that is judged.
	maxLineBytes   = 20 << 10
	maxPromptBytes = 1024

	// Bits of rl_readline_state, from readline.h.
	statePrepared = 0x4
	// stateAside is a search, a count, a chord or a question about completions: keys do not go into the line.
	stateAside = 0x10 | 0x20 | 0x40 | 0x80 | 0x100 | 0x400 | 0x4000 | 0x200000
)

// promptCodes fits what a prompt marks as taking no room, and other escape sequences.
var promptCodes = regexp.MustCompile(`\x01[^\x02]*\x02|\x1b\[[0-9;?]*[a-zA-Z]`)

// readShell takes the line from the shell's own memory, which is exact whatever
// was edited, completed or recalled. Bash exports these variables for its
// loadable builtins. It fails for other shells, and where the kernel forbids it.
func readShell(shell process, state *State) {
	memory, err := openMemory(shell.pid)
	if err != nil {
		return
	}
	defer memory.file.Close()
	flags := uint32(memory.word("rl_readline_state"))
	if memory.err == nil && flags&statePrepared == 0 && state.Edits {
		state.Mode = action.FullKeys // the read builtin, taking single keys
	}
	length, caret := int(int32(memory.word("rl_end"))), int(int32(memory.word("rl_point")))
	if flags&statePrepared == 0 || !state.Edits || caret < 0 || caret > length || length > maxLineBytes {
		return
	}
	line := memory.read(memory.word("rl_line_buffer"), length)
	continued := memory.word("current_prompt_string") == memory.word("ps2_prompt")
	if memory.err != nil || !utf8.Valid(line) {
		return
	}
	state.Line, state.AfterCaret, state.Continued = new(string(line)), utf8.RuneCount(line[caret:]), continued
	state.Shown = flags&stateAside == 0
	prompt, _, _ := bytes.Cut(memory.read(memory.word("rl_prompt"), maxPromptBytes), []byte{0})
	state.Prompt = promptCodes.ReplaceAllString(string(prompt), "")
	state.Prompt = state.Prompt[strings.LastIndexByte(state.Prompt, '\n')+1:]
}

// layout holds the addresses of a program's exported variables, less that of its entry point.
type layout map[string]uint64

// layouts is keyed by an executable's identity.
var layouts sync.Map

func layoutOf(pid int) (layout, error) {
	path := fmt.Sprintf("/proc/%d/exe", pid)
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return nil, err
	}
	identity := fmt.Sprint(stat.Dev, stat.Ino, stat.Ctim)
	if known, found := layouts.Load(identity); found {
		return known.(layout), nil
	}
	program, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	symbols, _ := program.DynamicSymbols() // a static program has none
	places := layout{}
	for _, symbol := range symbols {
		if program.Class == elf.ELFCLASS64 && program.Data == elf.ELFDATA2LSB && symbol.Section != elf.SHN_UNDEF && elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT {
			places[symbol.Name] = symbol.Value - program.Entry
		}
	}
	layouts.Store(identity, places)
	return places, nil
}

// memory reads a process. The first error stands, and later reads give zeros.
type memory struct {
	file   *os.File
	places layout
	entry  uint64
	err    error
}

func openMemory(pid int) (*memory, error) {
	places, err := layoutOf(pid)
	if _, hasLine := places["rl_line_buffer"]; !hasLine {
		return nil, errors.Join(err, errors.ErrUnsupported)
	}
	vector, err := os.ReadFile(fmt.Sprintf("/proc/%d/auxv", pid))
	if err != nil {
		return nil, err
	}
	m := &memory{places: places}
	const pairSize, atEntry = 16, 9
	for ; len(vector) >= pairSize; vector = vector[pairSize:] {
		if binary.LittleEndian.Uint64(vector) == atEntry {
			m.entry = binary.LittleEndian.Uint64(vector[8:])
		}
	}
	m.file, err = os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	return m, err
}

func (m *memory) read(address uint64, length int) []byte {
	data := make([]byte, length)
	if m.err == nil && length > 0 {
		_, m.err = m.file.ReadAt(data, int64(address))
	}
	return data
}

// word reads eight bytes at a variable. A shorter one is in the low bits.
func (m *memory) word(name string) uint64 {
	place, exported := m.places[name]
	if !exported && m.err == nil {
		m.err = errors.ErrUnsupported
	}
	return binary.LittleEndian.Uint64(m.read(m.entry+place, 8))
}
