// Package state finds the folder in which mrspec remembers things between runs.
package state

import (
	"os"
	"path/filepath"
	"runtime"
)

// Dir returns $XDG_STATE_HOME/mrspec or the platform's equivalent. The folder need not exist.
func Dir() (string, error) {
	base, err := baseDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(base, "mrspec"), nil
}

func baseDir() (string, error) {
	// The XDG specification says to ignore a relative path.
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}
