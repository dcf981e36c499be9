//go:build apps

package e2e

func init() { kills = 100 }
