#!/usr/bin/env bash
# Installs the programs that the tests need and the PATH lacks.
set -euo pipefail
cd "$(dirname "$0")/.."

has() {
  for program in "$@"; do command -v "$program" > /dev/null && return; done
  return 1
}

packages=()
[ -n "${CHROMIUM:-}" ] || has chromium chromium-browser google-chrome || packages+=(chromium)
[ -n "${FIREFOX:-}" ] || has firefox-esr firefox || packages+=(firefox-esr)
if [ "$(uname)" = Linux ]; then
  has uftrace || packages+=(uftrace)
  has gcc && has g++ || packages+=(g++)
  has clang || packages+=(clang)
  has llvm-symbolizer || packages+=(llvm)
fi
if [ ${#packages[@]} -gt 0 ]; then
  if ! has apt-get; then
    echo "Please install: ${packages[*]}" >&2
    exit 1
  fi
  root=()
  [ "$(id -u)" = 0 ] || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" > /dev/null
fi

# The linter must be built with a Go at least as new as the project's.
if [ ! -x .cache/bin/golangci-lint ]; then
  GOBIN="$PWD/.cache/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
fi
