package spark

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/key"
	"mrspec/internal/exec/spill"
)

// frame is a part of what one task sends to one address. The frames of such a stream are numbered,
// and a marker follows the last, because they arrive in any order and a lost input looks like a short one.
type frame struct {
	sender, number int
	marker         bool
	data           []byte
}

// After the cluster's header come a checksum of the rest, the sender, the number and whether it is a marker.
const frameHeaderSize = HeaderSize + 13

// The failures that another attempt may not have.
var (
	errDamaged    = errors.New("rows were damaged on their way between tasks")
	errIncomplete = errors.New("rows were lost on their way between tasks")
)

func (f frame) encode(dst []byte, address int) []byte {
	le := binary.LittleEndian
	dst = le.AppendUint32(le.AppendUint32(dst[:0], uint32(address)), uint32(frameHeaderSize-HeaderSize+len(f.data)))
	dst = le.AppendUint32(le.AppendUint32(le.AppendUint32(dst, 0), uint32(f.sender)), uint32(f.number))
	dst = append(append(dst, byte(column.BoolInt(f.marker))), f.data...)
	le.PutUint32(dst[HeaderSize:], crc32.ChecksumIEEE(dst[HeaderSize+4:]))
	return dst
}

// messageFrame returns a frame that holds one message, and is no part of a stream.
func messageFrame[T any](message *T, address int) []byte {
	return frame{data: marshal(message)}.encode(nil, address)
}

func readMessage[T any](in *inbox) (*T, error) {
	f, err := in.next()
	if errors.Is(err, io.EOF) {
		return nil, errIncomplete
	} else if err != nil {
		return nil, err
	}
	return unmarshal[T](f.data), nil
}

// inbox reads frames.
type inbox struct {
	reader io.Reader
	buffer []byte
}

// next returns a frame that is valid until the next call, or io.EOF.
func (in *inbox) next() (frame, error) {
	le := binary.LittleEndian
	var header [HeaderSize]byte
	if _, err := io.ReadFull(in.reader, header[:]); errors.Is(err, io.EOF) {
		return frame{}, io.EOF
	} else if err != nil {
		return frame{}, errIncomplete
	}
	size := int(le.Uint32(header[4:]))
	in.buffer = column.Sized(in.buffer, size+key.Slack)
	rest := in.buffer[:size]
	if _, err := io.ReadFull(in.reader, rest); err != nil {
		return frame{}, errIncomplete
	}
	if size < frameHeaderSize-HeaderSize || le.Uint32(rest) != crc32.ChecksumIEEE(rest[4:]) {
		return frame{}, errDamaged
	}
	return frame{int(le.Uint32(rest[4:])), int(le.Uint32(rest[8:])), rest[12] != 0, rest[13:]}, nil
}

// receive gives take all frames as they come, and fails unless they are the whole streams of this many senders.
func (in *inbox) receive(senders int, take func(frame) error) error {
	missing, markers := map[int]int{}, 0
	for {
		f, err := in.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if f.marker {
			missing[f.sender] += f.number
			markers++
		} else {
			missing[f.sender]--
		}
		if err := take(f); err != nil {
			return err
		}
	}
	maps.DeleteFunc(missing, func(_, frames int) bool { return frames == 0 })
	if markers != senders || len(missing) > 0 {
		return errIncomplete
	}
	return nil
}

// place orders frames by sender, and then as they were sent.
func (f frame) place() int { return f.sender<<32 | f.number }

// inOrder receives all frames into space, and then gives take their data in order.
func (in *inbox) inOrder(senders int, space *spill.Space, take func(data []byte) error) error {
	type stored struct {
		place int
		block spill.Block
	}
	var frames []stored
	store := space.NewStore()
	defer store.Close()
	err := in.receive(senders, func(f frame) error {
		if f.marker {
			return nil
		}
		block, err := store.Put(f.data)
		frames = append(frames, stored{f.place(), block})
		return err
	})
	slices.SortFunc(frames, func(a, b stored) int { return cmp.Compare(a.place, b.place) })
	var buffer, data []byte
	for i := 0; i < len(frames) && err == nil; i++ {
		data, err = store.Get(frames[i].block, &buffer)
		if err == nil {
			err = take(data)
		}
	}
	return err
}

// outbox gathers what a task sends into frames.
type outbox struct {
	writer    io.Writer
	sender    int
	frameSize int

	pending map[int][]byte // by address
	held    int
	numbers map[int]int
	encoded []byte
	bytes   int64
}

// PySpark gathers up to a thousand frames at a time before a shuffle, so they must stay small.
const largestFrameSize = 256 << 10

// send adds data to the stream for an address. No frame ends inside it.
func (out *outbox) send(address int, data []byte) error {
	const mostHeld = 64 * largestFrameSize
	out.pending[address] = append(out.pending[address], data...)
	out.held += len(data)
	out.bytes += int64(len(data))
	if len(out.pending[address]) >= out.frameSize {
		return out.flush(address)
	}
	if out.held < mostHeld {
		return nil
	}
	for _, address := range slices.Sorted(maps.Keys(out.pending)) {
		if err := out.flush(address); err != nil {
			return err
		}
	}
	return nil
}

func (out *outbox) flush(address int) error {
	data := out.pending[address]
	if len(data) == 0 {
		return nil
	}
	delete(out.pending, address)
	out.held -= len(data)
	out.numbers[address]++
	return out.write(address, frame{number: out.numbers[address] - 1, data: data})
}

// end closes the stream for an address with a marker that carries note.
func (out *outbox) end(address int, note []byte) error {
	if err := out.flush(address); err != nil {
		return err
	}
	return out.write(address, frame{number: out.numbers[address], marker: true, data: note})
}

func (out *outbox) write(address int, f frame) error {
	f.sender = out.sender
	out.encoded = f.encode(out.encoded, address)
	_, err := out.writer.Write(out.encoded)
	return err
}
