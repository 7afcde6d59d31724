package output

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// extensions end the names of compressed files.
var extensions = map[plan.Compression]string{plan.Gzip: ".gz", plan.Zstd: ".zst"}

// promises has the compressions that a name can announce, as in a.csv.gz or a.zstd.parquet.
var promises = map[string]plan.Compression{".gz": plan.Gzip, ".gzip": plan.Gzip, ".zst": plan.Zstd, ".zstd": plan.Zstd}

// unwritten are the extensions of the compressions and archives that no output can be.
var unwritten = strings.Fields(".7z .br .brotli .bz2 .bzip2 .deflate .gzip .lz .lz4 .lzma .lzo .rar .snappy .sz .tar .tgz .xz .z .zip .zlib .zstd")

// compressionOfName returns the compression of a whole file, and its name without that.
func compressionOfName(file string) (plan.Compression, string) {
	for compression, extension := range extensions {
		if plain, found := strings.CutSuffix(file, extension); found {
			return compression, plain
		}
	}
	return "", file
}

// chooseCompression makes sure that the name of a file, given without its compression, promises what is in it.
func (s *settings) chooseCompression(named plan.Compression, plain string, complain complaint) {
	writer, inner := s.format.Writer, path.Ext(strings.TrimSuffix(plain, path.Ext(plain)))
	isFile := !s.folder && s.Path.Text != storage.Standard && !strings.HasPrefix(s.Path.Text, "/dev/")
	s.compression = named
	if writer.HasCodecs {
		s.compression = promises[inner]
	}
	switch {
	case writer.Compressed && named != "":
		complain("%s is compressed already; take %s off the path", s.format.Name, extensions[named])
	case writer.HasCodecs && s.compression == "" && slices.Contains(unwritten, inner) && (inner != ".snappy" || s.Compression != ""):
		complain("the file would not have the compression that its name says; take %s out of the path", inner)
	case s.Compression == "":
	case s.compression != "" && s.compression != s.Compression:
		complain("the path says %s, but compression is %s", s.compression, s.Compression)
	case writer.Compressed && !writer.HasCodecs:
		complain("%s is compressed already; leave out compression", s.format.Name)
	case s.screen.width > 0:
		complain("compressed data is not for a terminal; write it to a file with -o")
	case isFile && !writer.HasCodecs && named == "":
		complain("no program would know that the file is compressed; end the path with %s", extensions[s.Compression])
	default:
		s.compression = s.Compression
	}
}

// wrapping returns the compression that goes around the format's bytes, if any.
func (s *settings) wrapping() plan.Compression {
	if s.format.Writer.HasCodecs {
		return ""
	}
	return s.compression
}

func newCompressor(w io.Writer, compression plan.Compression) (io.WriteCloser, error) {
	if compression == plan.Gzip {
		return gzip.NewWriter(w), nil
	}
	// Compressing in the background would go on writing after an Abort.
	return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
}
