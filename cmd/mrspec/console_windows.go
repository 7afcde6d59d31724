package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// obeysEscapes asks a console to take escape sequences for colours and erasing, which it would otherwise print.
func obeysEscapes(console *os.File) bool {
	handle, mode := windows.Handle(console.Fd()), uint32(0)
	return windows.GetConsoleMode(handle, &mode) == nil && windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
