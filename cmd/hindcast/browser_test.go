package main

import (
	"context"
	"encoding/json"
	"html"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"
)

// A layout is what testdata/browser.html measures of a page at one width.
type layout struct {
	Width, Overflow, Plots    int
	Answer                    string
	Sections, Clipped, Loaded []string
}

func TestThePageInChromium(t *testing.T) {
	browser, folder := findChromium(t), t.TempDir()
	succeed(t, "report", samples+"gateway", "--tps", "30:50", "-o", folder)
	plots, _ := filepath.Glob(filepath.Join(folder, "plots", "*.svg"))
	sections := []string{"Latency", "Incidents", "Cache", "Retries", "Cost", "What-if", "Limits", "Data quality", "Notes"}

	layouts, console := layOut(t, browser, readFile(t, filepath.Join(folder, "report.html")), 1280, 700, 360)
	// The page's security policy turns any attempt to load something into a message here.
	if len(console) > 0 {
		t.Errorf("the console has %q", console)
	}
	for _, l := range layouts {
		if !strings.HasPrefix(l.Answer, "Going from 30 to 50 tok/s") || !slices.Equal(l.Sections, sections) || l.Plots != len(plots) {
			t.Errorf("at %d px: the answer %q, the sections %q and %d of %d plots", l.Width, l.Answer, l.Sections, l.Plots, len(plots))
		}
		if l.Overflow > 0 || len(l.Clipped)+len(l.Loaded) > 0 {
			t.Errorf("at %d px: %d px too wide, with the labels %q cut off, and %q loaded", l.Width, l.Overflow, l.Clipped, l.Loaded)
		}
	}
}

func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("Chromium is not installed")
	return ""
}

// layOut returns a page's layout at each width, and the lines of the browser's console.
func layOut(t *testing.T, browser, page string, widths ...int) (layouts []layout, console []string) {
	t.Helper()
	var harness, log strings.Builder
	err := template.Must(template.ParseFiles("testdata/browser.html")).Execute(&harness, map[string]any{"Page": html.EscapeString(page), "Widths": widths})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// Root cannot use the sandbox, and the browser's own services have no business on the network.
	command := exec.CommandContext(ctx, browser, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+t.TempDir(),
		"--enable-logging=stderr", "--dump-dom", "file://"+writeFile(t, t.TempDir(), "harness.html", harness.String()))
	command.Stderr, command.WaitDelay = &log, 10*time.Second
	dom, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &log)
	}
	_, result, _ := strings.Cut(string(dom), `<pre id="result">`)
	result, _, _ = strings.Cut(result, "</pre>")
	if err := json.Unmarshal([]byte(html.UnescapeString(result)), &layouts); err != nil || len(layouts) != len(widths) {
		t.Fatalf("measured %q, %v: %s", result, err, &log)
	}
	for line := range strings.Lines(log.String()) {
		if strings.Contains(line, ":CONSOLE") {
			console = append(console, line)
		}
	}
	return layouts, console
}
