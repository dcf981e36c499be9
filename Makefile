LINTER_VERSION := v2.12.2
export PATH := $(CURDIR)/.tools/bin:$(PATH)
PYTHON_FILES = $(shell find . -name '*.py' -not -path './.*' -not -path '*/node_modules/*')
# The console's linter and accessibility checker. Building needs neither.
WEB_TOOLS := internal/console/node_modules/.package-lock.json

PREFIX ?= /usr/local
FUZZ_TIME ?= 10m

.PHONY: demo build install dist test test-apps test-vm lint bench haunted soak fuzz

demo:
	@scripts/packages.sh build demo
	@$(MAKE) --no-print-directory build
	bin/rfbgate demo

build:
	@scripts/packages.sh build
	go build -o bin/ ./cmd/rfbgate
	CGO_ENABLED=0 go build -o bin/ ./cmd/rfbgate-guest

install: build
	install -D -t $(DESTDIR)$(PREFIX)/bin bin/rfbgate bin/rfbgate-guest

dist:
	@scripts/packages.sh build dist
	scripts/dist.sh

# The end-to-end tests run alone: desktops that compete for the processor miss their deadlines.
test:
	@scripts/packages.sh build demo test
	@$(MAKE) --no-print-directory lint
	go test -race -p 2 -parallel 3 -timeout 12m $$(go list ./... | grep -v '/e2e$$')
	go test -race -parallel 3 -timeout 12m ./e2e

test-apps:
	@scripts/packages.sh build demo test apps
	@$(MAKE) --no-print-directory $(WEB_TOOLS)
	go test -tags apps -p 1 -parallel 1 -timeout 60m ./...

# The first run builds the guest's two images. It always uses software emulation, the slowest that a guest can be.
test-vm:
	@scripts/packages.sh build demo test vm
	@$(MAKE) --no-print-directory $(WEB_TOOLS)
	go test -tags vm -count 1 -timeout 45m -v -run '^TestVM' ./e2e

# The linter includes go vet. With -race it shares compiled packages with the tests.
lint: $(WEB_TOOLS)
	@command -v golangci-lint >/dev/null || GOBIN=$(CURDIR)/.tools/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	GOFLAGS=-race golangci-lint run --allow-serial-runners
	CGO_ENABLED=0 go vet ./ocr ./cmd/rfbgate-guest
	/usr/bin/python3 -m flake8 --max-line-length 120 $(PYTHON_FILES)
	/usr/bin/python3 -m mypy --ignore-missing-imports --disallow-untyped-defs $(filter-out $(shell find . -path '*/testdata/*.py'),$(PYTHON_FILES))
	cd internal/console && npm run --silent lint
	cat internal/guest/helper/devtools/script/*.js | (cd internal/console && npx eslint --stdin --stdin-filename joined.js)
	cat benchmarks/haunted/fixtures/board.js | (cd internal/console && npx eslint --stdin --stdin-filename board.js)

$(WEB_TOOLS): internal/console/package-lock.json
	@command -v npm >/dev/null || scripts/packages.sh web
	cd internal/console && npm ci --ignore-scripts --no-audit --no-fund --loglevel error

bench:
	@scripts/packages.sh build demo test apps
	go run ./benchmarks/latency
	go run ./benchmarks/stop
	go test -tags apps ./e2e -run '^$$' -bench Web -benchtime 20x
	go test -tags apps ./e2e -run '^$$' -bench PageLoad -benchtime 5x
	go test -tags apps ./e2e -run '^$$' -bench TimedDialog -benchtime 60x -timeout 20m
	go run ./benchmarks/fleet
	go run ./benchmarks/ordinary

haunted:
	@scripts/packages.sh build demo test apps
	go run ./benchmarks/haunted

soak:
	@scripts/packages.sh build demo test
	go run ./benchmarks/soak

fuzz:
	@scripts/packages.sh build
	grep -rEo --include '*_test.go' '^func Fuzz\w+' . | while IFS=': ' read -r file _ name; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZ_TIME) || exit; done
