# A release: goreleaser release --clean. A trial that publishes nothing: add --snapshot.
version: 2
project_name: elfhost

before:
  hooks:
    - scripts/package-files build

builds:
  - &program
    id: elfhost
    binary: elfhost
    main: ./cmd/elfhost
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -X github.com/elfhost/elfhost/internal/daemon/api.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: elfhost-hook
    binary: elfhost-hook
    main: ./cmd/elfhost-hook

archives:
  - wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - SECURITY.md
      - docs/*.md
      - docs/*.png
      - docs/schemas/*
      - { src: build/completions/*, dst: completions }
      - { src: build/elfhost.1.gz, dst: man, strip_parent: true }

nfpms:
  - formats: [deb, rpm]
    description: A security gate for AI agents' tool calls
    maintainer: The elfhost maintainers
    license: Apache-2.0
    section: devel
    suggests: [bubblewrap] # for elfhost trace
    contents:
      - { src: build/completions/elfhost.bash, dst: /usr/share/bash-completion/completions/elfhost }
      - { src: build/completions/elfhost.fish, dst: /usr/share/fish/vendor_completions.d/elfhost.fish }
      - { src: build/completions/_elfhost, dst: /usr/share/zsh/vendor-completions/_elfhost, packager: deb }
      - { src: build/completions/_elfhost, dst: /usr/share/zsh/site-functions/_elfhost, packager: rpm }
      - { src: build/elfhost.1.gz, dst: /usr/share/man/man1/elfhost.1.gz }
      - { src: build/elfhost.service, dst: /usr/lib/systemd/user/elfhost.service }
      - { src: LICENSE, dst: /usr/share/doc/elfhost/copyright }
      - { src: "*.md", dst: /usr/share/doc/elfhost/ }
      - { src: docs/*.md, dst: /usr/share/doc/elfhost/docs/ }
      - { src: examples/calls.jsonl, dst: /usr/share/elfhost/calls.jsonl }

checksum:
  name_template: SHA256SUMS

changelog:
  disable: true # CHANGELOG.md says what users must know.
