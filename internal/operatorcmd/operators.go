package operatorcmd

import (
	"os"

	"github.com/spf13/cobra"
)

type enrolled struct {
	Name  string `json:"name"`
	Token string `json:"token,omitempty"`
}

func listOperators() *cobra.Command {
	return define("list", "Show the operators", 0, func(i invocation) error {
		if _, err := os.Stat(i.StateDir); err != nil {
			return err
		}
		names, err := i.roster().Names()
		for _, name := range names {
			if err == nil {
				err = i.print(enrolled{Name: name}, name)
			}
		}
		return err
	})
}

func addOperator() *cobra.Command {
	return define("add NAME", "Enrol an operator, and print their token this once", 1, func(i invocation) error {
		token, err := i.roster().Add(i.argument)
		if err != nil {
			return err
		}
		return i.print(enrolled{i.argument, token}, token)
	})
}

func removeOperator() *cobra.Command {
	return define("remove NAME", "End an operator's token at once", 1, func(i invocation) error {
		if err := i.roster().Remove(i.argument); err != nil {
			return err
		}
		return i.print(enrolled{Name: i.argument}, "Removed. Grants that they made stay until they are revoked.")
	})
}
