package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"sync"
)

// message is a request, or without an ID a notification.
type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
}

// failure is the error of a request.
type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// The codes of failures.
const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeUnknownMethod  = -32601
	codeInvalidParams  = -32602
	codeInternal       = -32603
	codeNotInitialized = -32002
)

const largestMessage = 64 << 20

// wire carries JSON-RPC, each message behind a header with its length.
type wire struct {
	in  *bufio.Reader
	mu  sync.Mutex
	out io.Writer
}

// read returns io.EOF once the editor has gone.
func (w *wire) read() ([]byte, error) {
	header, err := textproto.NewReader(w.in).ReadMIMEHeader()
	if errors.Is(err, io.EOF) {
		return nil, io.EOF
	}
	length, lengthErr := strconv.Atoi(header.Get("Content-Length"))
	if err != nil || lengthErr != nil || length < 0 || length > largestMessage {
		return nil, fmt.Errorf("expected a message of the Language Server Protocol, with a Content-Length of at most %d MiB; this command is for an editor to start", largestMessage>>20)
	}
	body := make([]byte, length)
	_, err = io.ReadFull(w.in, body)
	return body, err
}

func (w *wire) send(members map[string]any) error {
	members["jsonrpc"] = "2.0"
	body, err := json.Marshal(members)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err = fmt.Fprintf(w.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

func (w *wire) reply(id json.RawMessage, result any, failed *failure) error {
	if failed != nil {
		return w.send(map[string]any{"id": id, "error": failed})
	}
	return w.send(map[string]any{"id": id, "result": result})
}

// position counts lines from 0, and characters in UTF-16's units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string `json:"uri"`
	Range span   `json:"range"`
}

// params has the members of all the messages that the server takes.
type params struct {
	TextDocument struct {
		URI, Text string
		Version   int
	}
	ContentChanges []struct {
		Range *span
		Text  string
	}
	Position position
}

type diagnostic struct {
	Range    span   `json:"range"`
	Severity int    `json:"severity"`
	Source   string `json:"source"`
	Message  string `json:"message"`
}

const (
	severityError = iota + 1
	severityWarning
	severityInformation
)

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type hover struct {
	Contents markup `json:"contents"`
	Range    span   `json:"range"`
}

type textEdit struct {
	Range   span   `json:"range"`
	NewText string `json:"newText"`
}

type completionItem struct {
	Label         string   `json:"label"`
	Kind          int      `json:"kind"`
	Detail        string   `json:"detail,omitempty"`
	Documentation string   `json:"documentation,omitempty"`
	SortText      string   `json:"sortText"`
	TextEdit      textEdit `json:"textEdit"`
}

// The protocol's kinds of completion item.
const (
	kindFunction = 3
	kindColumn   = 5
	kindVariable = 6
	kindTable    = 7
	kindTag      = 9
	kindKey      = 10
	kindValue    = 12
	kindFile     = 17
	kindAlias    = 18
)
