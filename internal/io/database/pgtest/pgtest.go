//go:build unix

// Package pgtest runs a real PostgreSQL server on the loopback interface for a test.
package pgtest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Password is that of the server's one user.
const Password = "test-pass-word"

// Server is a running PostgreSQL.
type Server struct {
	URL string // without the password

	t    testing.TB
	conn *pgconn.PgConn
}

// Start runs a server until the test ends, or skips the test if postgres is not on the PATH.
// It replaces PostgreSQL's variables in the environment.
func Start(t testing.TB) *Server {
	t.Helper()
	program, err := exec.LookPath("postgres")
	if err != nil {
		t.Skip("skipping a test on PostgreSQL: postgres is not on the PATH (conda-forge has it as postgresql)")
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			t.Setenv(name, "")
		}
	}
	s := &Server{t: t}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	listener.Close()
	s.URL = "postgres://tester@127.0.0.1:" + port + "/postgres"

	dir, err := os.MkdirTemp("", "mrspec-postgres-") // t.TempDir lies in a folder that only this user can enter
	s.must(err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	data, password := filepath.Join(dir, "data"), filepath.Join(dir, "password")
	s.must(os.WriteFile(password, []byte(Password), 0o644))
	if os.Geteuid() == 0 {
		s.must(os.Chown(dir, nobody, nobody))
	}
	// The locale orders text as people do, and the zone and the style are not the usual ones, for none may change a result.
	initdb := command(dir, filepath.Join(filepath.Dir(program), "initdb"), "-D", data, "-U", "tester", "--pwfile", password, "-A", "scram-sha-256",
		"-E", "UTF8", "--locale", "C", "--locale-provider", "icu", "--icu-locale", "en-US", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	server := command(dir, program, "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F", "-c", "timezone=Asia/Kolkata", "-c", "datestyle=German")
	s.must(server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT) // which ends its children too
		_ = server.Wait()
	})
	t.Setenv("PGPASSWORD", Password)
	for deadline := time.Now().Add(time.Minute); s.conn == nil; time.Sleep(50 * time.Millisecond) {
		s.conn, err = pgconn.Connect(t.Context(), s.URL)
		if err != nil && time.Now().After(deadline) {
			t.Fatalf("postgres did not start: %v", err)
		}
	}
	return s
}

// nobody runs the server in place of root, whom PostgreSQL refuses. That user must be able to read the programs.
const nobody = 65534

func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// Run runs statements in the test's own session, and returns their rows, with | between values and NULL for null.
func (s *Server) Run(sql string) string {
	s.t.Helper()
	results, err := s.conn.Exec(s.t.Context(), sql).ReadAll()
	s.must(err)
	var text strings.Builder
	for _, result := range results {
		for _, row := range result.Rows {
			var values []string
			for _, value := range row {
				if value == nil {
					value = []byte("NULL")
				}
				values = append(values, string(value))
			}
			text.WriteString(strings.Join(values, "|") + "\n")
		}
	}
	return text.String()
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
