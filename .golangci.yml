version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, wastedassign]
  settings:
    depguard:
      rules:
        speed:
          files: ["**/internal/**", "!$test"]
          deny:
            - {pkg: compress/gzip, desc: github.com/klauspost/compress is much faster}
            - {pkg: compress/flate, desc: github.com/klauspost/compress is much faster}
    errcheck:
      # A bufio.Writer keeps its first error for Flush.
      exclude-functions: [(*bufio.Writer).WriteByte, (*bufio.Writer).WriteString]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
