package plots

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
)

// Liberation Sans has the widths of Arial and Helvetica, so a layout measured
// with it holds in a browser that has any of the three.
var (
	regularFont = builtIn(liberationsansregular.TTF)
	boldFont    = builtIn(liberationsansbold.TTF)
)

// digitHeight is the height of a digit in Liberation Sans, in ems.
const digitHeight = 0.7

func builtIn(ttf []byte) func() *opentype.Font {
	return sync.OnceValue(func() *opentype.Font {
		f, err := opentype.Parse(ttf)
		if err != nil {
			panic("plots: parse built-in font: " + err.Error())
		}
		return f
	})
}

// A font for Chinese, Japanese and Korean is too large to build in. These are
// the beginnings of the names of such fonts' files, in lower case, best first.
var cjkFiles = []string{
	"notosanscjk-regular.", "notosanscjksc-regular.", "notosanssc-regular.", "sourcehansans-regular.", "sourcehansanssc-regular.",
	"sourcehansanscn-regular.", "hiragino sans gb.", "msyh.", "wqy-microhei.", "wqy-zenhei.", "droidsansfallback", "arial unicode.", "simsun.",
}

// fallbackFont returns the system's font for those scripts, or nil.
var fallbackFont = sync.OnceValue(func() *opentype.Font {
	home, _ := os.UserHomeDir() // without one, its folders are simply not found
	return findFont(
		"/usr/share/fonts", "/usr/local/share/fonts", home+"/.local/share/fonts", home+"/.fonts",
		"/System/Library/Fonts", "/Library/Fonts", home+"/Library/Fonts", `C:\Windows\Fonts`)
})

func findFont(folders ...string) *opentype.Font {
	var paths []string
	for _, folder := range folders {
		_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, _ error) error { // which passes over every error
			paths = append(paths, filepath.Join(folder, path))
			return nil
		})
	}
	for _, name := range cjkFiles {
		for _, path := range paths {
			if strings.HasPrefix(strings.ToLower(filepath.Base(path)), name) {
				if f, err := readFont(path); err == nil {
					return f
				}
			}
		}
	}
	return nil
}

// readFont prefers a collection's face for Simplified Chinese. The first is
// usually the Japanese one, which draws characters such as 门 and 直 otherwise.
func readFont(path string) (*opentype.Font, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	collection, err := opentype.ParseCollection(data)
	if err != nil {
		return nil, err
	}
	for i := range collection.NumFonts() {
		if f, err := collection.Font(i); err == nil {
			if family, _ := f.Name(nil, sfnt.NameIDFamily); strings.HasSuffix(family, " SC") {
				return f, nil
			}
		}
	}
	return collection.Font(0)
}

func hasGlyph(f *opentype.Font, r rune) bool {
	if f == nil {
		return false
	}
	index, err := f.GlyphIndex(nil, r)
	return err == nil && index != 0
}
