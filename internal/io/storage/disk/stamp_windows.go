package disk

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// basicInfo is FILE_BASIC_INFO, the only place that has a file's time of change.
type basicInfo struct {
	created, accessed, written, changed windows.Filetime
	attributes, _                       uint32
}

// StampOf returns the stamp of the file that path leads to.
func StampOf(path string) (Stamp, error) {
	file, err := os.Open(path)
	if err != nil {
		return Stamp{}, err
	}
	defer file.Close()
	handle := windows.Handle(file.Fd())
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return Stamp{}, err
	}
	var times basicInfo
	err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&times)), uint32(unsafe.Sizeof(times)))
	return Stamp{
		Number: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow), Size: int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		Modified: times.written.Nanoseconds(), Changed: times.changed.Nanoseconds(),
	}, err
}
