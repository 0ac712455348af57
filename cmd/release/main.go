// Release builds hindcast for this platform, and packs it with the manual and the
// licences of all that it contains. Run it from the root of the repository:
//
//	go run ./cmd/release v1.0.0
//
// It writes the archive and its SHA-256 checksum into dist.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
)

const program = "./cmd/hindcast"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || !regexp.MustCompile(`^v\d[\w.-]*$`).MatchString(os.Args[1]) {
		log.Fatal("give the version, as in: go run ./cmd/release v1.0.0")
	}
	if err := release(context.Background(), os.Args[1], "dist"); err != nil {
		log.Fatal(err)
	}
}

func release(ctx context.Context, version, folder string) (err error) {
	stage, err := os.MkdirTemp("", "hindcast-release-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	name := fmt.Sprintf("hindcast-%s-%s-%s", version, runtime.GOOS, runtime.GOARCH)
	if err := assemble(ctx, version, filepath.Join(stage, name)); err != nil {
		return err
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	if err := errors.Join(packed.AddFS(os.DirFS(stage)), packed.Close(), zipped.Close(), os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	name += ".tar.gz"
	log.Println("writing", filepath.Join(folder, name))
	return errors.Join(
		os.WriteFile(filepath.Join(folder, name), archive.Bytes(), 0o644),
		os.WriteFile(filepath.Join(folder, name+".sha256"), fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(archive.Bytes()), name), 0o644))
}

func assemble(ctx context.Context, version, folder string) error {
	if _, err := goTool(ctx, "build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", folder+string(filepath.Separator), program); err != nil {
		return err
	}
	for _, name := range []string{"README.md", "LICENSE"} {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o644); err != nil {
			return err
		}
	}
	notices, err := licences(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "THIRD-PARTY-LICENSES.txt"), notices, 0o644),
		os.CopyFS(filepath.Join(folder, "docs"), os.DirFS("docs")), os.CopyFS(filepath.Join(folder, "sample-traces"), os.DirFS("sample-traces")))
}

func goTool(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	return string(output), err
}
