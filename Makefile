BENCHMARKS ?= $(filter-out internal,$(notdir $(wildcard bench/*)))
# The packages that measured goroutines share state in.
RACED = . ./cca ./internal/ledger

.PHONY: build demo test setup lint bench clean

build:
	CGO_ENABLED=0 go build -o bin/stint ./cmd/stint

demo: build
	CGO_ENABLED=0 go build -o bin/heat ./examples/heat
	rm -rf bin/heat-run
	bin/stint run -o bin/heat-run -- bin/heat
	bin/stint report --view tree bin/heat-run

test: setup lint
	go test ./...
	go test -race $(RACED)
	go test -tags purego .

setup:
	tools/setup

lint: setup
	go vet ./...
	bin/golangci-lint run
	npm --prefix internal/web run --silent check

bench:
	@echo '| what | result | measured / floor |'
	@echo '| --- | --- | --- |'
	@for name in $(BENCHMARKS); do go run ./bench/$$name || exit; done

clean:
	rm -rf bin
