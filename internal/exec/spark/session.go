package spark

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"mrspec/internal/base/diag"
)

//go:embed driver.py
var driver []byte

// TaskCommand is the argument with which executors start this program. It must then call Serve.
const TaskCommand = "spark-task"

const (
	// stopPatience is how long spark-submit may take to end by itself.
	stopPatience = 15 * time.Second
	// starvedPatience is longer than executors take to start.
	starvedPatience = 20 * time.Second
)

// Settings say how to reach Spark.
type Settings struct {
	Master string   // empty for Spark's default
	Conf   []string // each key=value
	Name   string   // of the application
	LogDir string   // empty for the system's temporary folder
}

// Session is one Spark application. It starts with its first round, and serves any number of runs in turn.
type Session struct {
	settings Settings
	submit   string
	// Started, if set, is told the path of Spark's log.
	Started func(log string)
	// Starved, if set, is told when no executor has had a task for a while, and again at ever longer times.
	Starved func(message string)

	log        string
	process    *os.Process
	exited     chan struct{}
	connection net.Conn
	replies    *json.Decoder
	datasets   int
}

// NewSession finds Spark. The caller must Close the session.
func NewSession(settings Settings) (*Session, error) {
	submit, err := exec.LookPath("spark-submit")
	if home := os.Getenv("SPARK_HOME"); err != nil && home != "" {
		submit, err = exec.LookPath(filepath.Join(home, "bin", "spark-submit"))
	}
	if err != nil {
		return nil, errors.New("spark-submit is neither on the PATH nor under SPARK_HOME; use your cluster's Spark, " +
			"or install one with: micromamba create -n spark -c conda-forge pyspark openjdk=21")
	}
	return &Session{settings: settings, submit: submit}, nil
}

// start runs spark-submit, and waits for the driver to call back at a socket that only this user can reach.
func (s *Session) start(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "mrspec-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	script, socket := filepath.Join(dir, "driver.py"), filepath.Join(dir, "socket")
	if err := os.WriteFile(script, driver, 0o600); err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	if err := s.launch(script, socket, func() { listener.Close() }); err != nil {
		return err
	}
	s.connection, err = listener.Accept()
	if err != nil {
		return fmt.Errorf("%w, as it does without Java or Python, or with a wrong --master", errStopped)
	}
	s.replies = json.NewDecoder(s.connection)
	return nil
}

var errStopped = errors.New("it stopped early")

func (s *Session) launch(script, socket string, onExit func()) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.CreateTemp(s.settings.LogDir, "mrspec-spark-*.log")
	if err != nil {
		return err
	}
	defer log.Close()
	args := []string{"--deploy-mode", "client", "--name", s.settings.Name}
	if s.settings.Master != "" {
		args = append(args, "--master", s.settings.Master)
	}
	for _, setting := range s.settings.Conf {
		args = append(args, "--conf", setting)
	}
	command := exec.Command(s.submit, append(args, script, socket, program, TaskCommand)...)
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return err
	}
	s.log, s.process, s.exited = log.Name(), command.Process, make(chan struct{})
	go func() {
		_ = command.Wait() // a failure shows as a missing answer, and its cause is in the log
		close(s.exited)
		onExit()
	}()
	if s.Started != nil {
		s.Started(s.log)
	}
	return nil
}

// Close ends the application, and waits for that.
func (s *Session) Close() {
	if s.process == nil {
		return
	}
	if s.connection != nil {
		s.connection.Close()
	}
	select {
	case <-s.exited:
	case <-time.After(stopPatience):
		_ = s.process.Kill()
	}
}

// interrupt ends the application without waiting. Spark stops its executors on SIGTERM.
func (s *Session) interrupt() {
	if s.process != nil {
		_ = s.process.Signal(syscall.SIGTERM) // it may have ended already
		s.process = nil
	}
}

// Run implements Cluster.
func (s *Session) Run(ctx context.Context, round Round, progress func(int64)) (int, []byte, error) {
	s.datasets++
	reports, err := s.call(ctx, request{Dataset: s.datasets, Round: &round}, progress)
	return s.datasets, reports, err
}

// Fetch implements Cluster.
func (s *Session) Fetch(ctx context.Context, dataset int, partitions []int) ([]byte, error) {
	return s.call(ctx, request{Dataset: dataset, Fetch: partitions}, func(int64) {})
}

type request struct {
	Dataset int   `json:"dataset"`
	Fetch   []int `json:"fetch,omitempty"`
	*Round
}

// reply has one of its fields set, or the first two.
type reply struct {
	Progress int64
	Starved  bool
	Frame    []byte
	Error    string
	Done     bool
}

func (s *Session) call(ctx context.Context, r request, progress func(int64)) (frames []byte, err error) {
	if s.connection == nil {
		err = s.start(ctx)
	}
	if err == nil {
		frames, err = s.exchange(ctx, r, progress)
	}
	switch {
	case ctx.Err() != nil:
		s.interrupt()
		return nil, ctx.Err()
	case err == nil:
		return frames, nil
	case s.log == "":
		return nil, fmt.Errorf("cannot start Spark: %w", err)
	default:
		return nil, fmt.Errorf("the job failed in Spark: %w; see %s", err, diag.Escape(s.log))
	}
}

func (s *Session) exchange(ctx context.Context, r request, progress func(int64)) (frames []byte, err error) {
	defer context.AfterFunc(ctx, func() { s.connection.Close() })()
	if json.NewEncoder(s.connection).Encode(r) != nil {
		return nil, errStopped
	}
	fed := make(chan struct{}) // is sent to at each sign of work
	defer close(fed)
	go s.watchForStarving(fed)
	for {
		var next reply
		switch err := s.replies.Decode(&next); {
		case err != nil:
			return nil, errStopped
		case next.Error != "":
			return nil, errors.New(diag.Escape(next.Error))
		case next.Done:
			return frames, nil
		}
		frames = append(frames, next.Frame...)
		progress(next.Progress)
		if !next.Starved {
			fed <- struct{}{}
		}
	}
}

// watchForStarving also covers the wait for a master, during which the driver says nothing.
func (s *Session) watchForStarving(fed <-chan struct{}) {
	since, patience := time.Now(), starvedPatience
	for {
		select {
		case _, open := <-fed:
			if !open {
				return
			}
			since, patience = time.Now(), starvedPatience
		case <-time.After(patience - time.Since(since)):
			if s.Starved != nil {
				s.Starved(fmt.Sprintf("Spark has given the job no executor for %v, and it goes on waiting; check that the master is up and has workers, "+
					"that they have spark.executor.cores and spark.executor.memory free, and that they can reach this machine; see %s", patience, diag.Escape(s.log)))
			}
			patience *= 3
		}
	}
}
