package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// maxBrokenLinks ends loops that the system cannot see, such as a link "a" to "missing/../a".
const maxBrokenLinks = 40

// Resolve follows the links in an absolute path, of which the end, or a link's target, need not exist.
func Resolve(path string) (string, error) {
	links := 0
	return resolve(path, &links)
}

func resolve(path string, links *int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	for len(path) > 1 && os.IsPathSeparator(path[len(path)-1]) {
		path = path[:len(path)-1]
	}
	dir, name := filepath.Split(path)
	if name == "" {
		return "", err
	}
	dir, err = resolve(dir, links)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	if target, err := os.Readlink(path); err == nil {
		*links++
		if *links > maxBrokenLinks {
			return "", syscall.ELOOP
		}
		if !filepath.IsAbs(target) {
			target = dir + string(filepath.Separator) + target
		}
		return resolve(target, links)
	}
	return path, nil
}
