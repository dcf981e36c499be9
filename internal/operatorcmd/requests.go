package operatorcmd

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/internal/operator"
)

func suspendRequests() *cobra.Command {
	var length time.Duration
	command := define("suspend", "Let the browser's requests pass unjudged for a while; clicks and keys are still judged", 0, func(i invocation) error {
		if length <= 0 {
			return fmt.Errorf("got --for %v, expected a positive time", length)
		}
		return i.orderRequests("suspend", operator.Order{Seconds: length.Seconds()})
	})
	command.Flags().DurationVar(&length, "for", operator.DefaultSuspension, "time after which the check resumes by itself")
	return command
}

func resumeRequests() *cobra.Command {
	return define("resume", "Judge the browser's requests again", 0, func(i invocation) error { return i.orderRequests("resume", operator.Order{}) })
}

func (i invocation) orderRequests(verb string, order operator.Order) error {
	var status operator.Status
	if err := i.Post(i.ctx, "requests/"+verb, order, &status); err != nil {
		return err
	}
	return i.print(status, describeStatus(status))
}
