// Package classifycmd is the "rfbgate classify" command.
package classifycmd

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/classifier"
	"github.com/rfbgate/rfbgate/policy"
)

// maxLineBytes is far above any dialog's text or URL, and bounds memory.
const maxLineBytes = 1 << 20

// Command returns the classify command.
func Command() *cobra.Command {
	var policyPath string
	command := &cobra.Command{
		Use:   "classify",
		Short: "Classify presses, URLs and shell lines given as JSON lines",
		Long: `Reads JSON lines on standard input and writes one line for each, in order.

  a press       {"app", "role", "name", "window", "context"}
  a navigation  {"url"}
  a shell line  {"command"}

Each answer has "tier" (0 to 4), "operation" and "reason", and for a URL "page_type".
A line that cannot be read gets tier 4 and an "error". Blank lines are skipped.`,
		Example: `  echo '{"app": "thunar", "role": "push button", "name": "Empty Trash"}' | rfbgate classify`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			judge, err := load(policyPath)
			if err != nil {
				return err
			}
			return classifyLines(judge, command.InOrStdin(), command.OutOrStdout())
		},
	}
	command.Flags().StringVar(&policyPath, "policy", "", "take thresholds, word lists and page tables from this policy `FILE`")
	return command
}

func load(policyPath string) (*classifier.Classifier, error) {
	if policyPath == "" {
		return classifier.New(classifier.Config{})
	}
	loaded, err := policy.Load(policyPath)
	if err != nil {
		return nil, err
	}
	return loaded.Classifier(), nil
}

// classifyLines answers each line before it reads the next, so that a caller
// can keep the command open as a coprocess.
func classifyLines(judge *classifier.Classifier, input io.Reader, output io.Writer) error {
	lines, answers := bufio.NewReaderSize(input, maxLineBytes), json.NewEncoder(output)
	answers.SetEscapeHTML(false)
	for {
		line, err := lines.ReadSlice('\n')
		tooLong := errors.Is(err, bufio.ErrBufferFull)
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("reading standard input: %w", err)
		}
		var writeErr error
		if tooLong {
			writeErr = answers.Encode(failure(fmt.Errorf("the line is longer than %d bytes", maxLineBytes)))
		} else if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			writeErr = answers.Encode(Judge(judge, line))
		}
		if writeErr != nil || err != nil {
			return writeErr
		}
	}
}
