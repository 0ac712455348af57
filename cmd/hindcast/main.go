// Hindcast analyses recorded LLM request logs, and predicts what a change in
// speed would do to time, cost and load. Run "hindcast help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // so that --tz works where the system has no zone files

	"github.com/mattn/go-runewidth"
	"github.com/hindcast/hindcast/internal/plaintext"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	// A closed pipe must be an error, not death, or temporary files would stay.
	signal.Ignore(syscall.SIGPIPE)
	// A Chinese locale would count dashes and arrows as two columns, which few terminals do.
	runewidth.DefaultCondition.EastAsianWidth = os.Getenv("RUNEWIDTH_EASTASIAN") == "1"
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// The exit codes.
const (
	exitDone     = 0
	exitFailed   = 1
	exitUsage    = 2
	exitRejected = 3
	exitUnmet    = 4
)

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A session is one run of the program.
type session struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	progress       *progress
	rejected       bool // some of the input could not be read
	unmet          bool // a --require condition does not hold
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := &session{stdin: stdin, stdout: stdout, stderr: stderr, progress: newProgress(stderr)}
	app := s.newApp()
	args, err := flagsFirst(app, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, args...))
	}
	s.progress.stop()
	if errors.Is(err, syscall.EPIPE) { // the reader has all it wants, but a gate must still hold
		err = nil
	}
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil && s.unmet:
		return exitUnmet
	case err == nil && s.rejected:
		return exitRejected
	case err == nil:
		return exitDone
	case misused:
		s.warn(err.Error() + "\nRun \"" + helpCommand(app, args) + "\" for usage and examples.")
		return exitUsage
	case ctx.Err() != nil:
		s.warn("interrupted")
	default:
		s.warn(err.Error())
	}
	return exitFailed
}

// warn writes to standard error. The message may quote names from a log.
func (s *session) warn(message string) {
	s.progress.stop()
	prefix := "hindcast: "
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintln(s.stderr, prefix+plaintext.Clean(line))
		prefix = ""
	}
}
