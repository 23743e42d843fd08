version: "2"
run:
  build-tags: [e2e]
linters:
  default: standard
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
