# Each target installs what it needs, given Go and Node.

export PATH := $(CURDIR)/.cache/bin:$(PATH)

.PHONY: build serve test lint tools bench

build: node_modules
	node scripts/build.mjs

serve: build
	node scripts/serve.mjs

test: tools build lint
	go test ./...
	node --test --test-concurrency=1 $(wildcard test/*.test.js test/*/*.test.js)

lint: tools build
	golangci-lint run
	GOOS=js GOARCH=wasm golangci-lint run
	npx prettier --check '{examples,jsbridge,scripts,test,www}/**/*.{ts,js,mjs}'
	npx eslint .
	npx tsc -p jsbridge
	npx tsc -p www

bench: tools build
	node scripts/bench/run.mjs $(ONLY)

tools:
	scripts/tools.sh

node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	touch node_modules
