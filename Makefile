# Each folder that needs more than its .c files compiled says so in its own part.mk, by adding to
# PACKAGES, TEST_PACKAGES, GENERATED, GENERATED_HEADERS, LDLIBS, TEST_NEEDS, PYTHON_SOURCES or LINTS.
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
# Java's arithmetic: integers wrap, and a product is rounded before it is added.
LANGUAGE := -std=c17 -D_GNU_SOURCE -fwrapv -ffp-contract=off -fno-math-errno -fno-strict-aliasing
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers
INCLUDES := -Iruntime -Isrc -I$(BUILD)/generated -DXYLEM_VERSION='"$(VERSION)"'
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -pthread -fPIC \
	-fvisibility=hidden
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -pthread
LDLIBS := -lm -ldl
PYTHON := /usr/bin/python3
JOBS := $(shell nproc)

PACKAGES := build-essential re2c lemon uthash-dev pkg-config
TEST_PACKAGES := python3-pytest python3-pytest-xdist python3-numpy python3-pil
LINT_PACKAGES := clang-format clang-tidy flake8 mypy python3-pil
PYTHON_SOURCES := scripts/make_pictures.py

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
include $(wildcard grammar/*.mk runtime/*/part.mk src/*/part.mk tests/*/part.mk) packaging/part.mk

CLI_SOURCES := $(wildcard src/cli/*.c src/sweep/*.c src/view/*.c)
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES),$(wildcard runtime/*/*.c src/*/*.c))
UNIT_SOURCES := $(wildcard tests/unit/*.c)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o) $(GENERATED:.c=.o)
CLI_OBJECTS := $(CLI_SOURCES:%.c=$(BUILD)/%.o)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)

.PHONY: all clean packages demo test run-tests test-native test-sanitized lint
all: $(if $(CLI_SOURCES),$(BUILD)/xylem) $(BUILD)/libxylem.a

$(BUILD)/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c | $(GENERATED_HEADERS)
	$(COMPILE) -Wno-unused-parameter -Wno-unused-variable -MMD -MP -c $< -o $@

$(BUILD)/libxylem.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/xylem: $(CLI_OBJECTS) $(LIBRARY_OBJECTS)
	@$(LINK) $^ $(LDLIBS) -o $@

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/libxylem.a
	$(LINK) $^ $(LDLIBS) -o $@

# Every object waits for the generated headers, so this comes before the first error of a missing tool.
$(GENERATED) $(GENERATED_HEADERS): | $(BUILD)/has-packages
$(BUILD)/has-packages: $(MAKEFILE_LIST)
	@scripts/install-packages --check $(PACKAGES)
	@mkdir -p $(@D) && touch $@

packages:
	@scripts/install-packages $(PACKAGES)

demo: packages
	@$(MAKE) -s -j$(JOBS) all
	$(BUILD)/xylem run models/spruce.rgg --steps 13 --instancing -o $(BUILD)/spruce.glb -o $(BUILD)/spruce.png
	@echo "The spruce is in $(BUILD)/spruce.png and $(BUILD)/spruce.glb."

test:
	@scripts/install-packages $(PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) -j$(JOBS) run-tests

run-tests: all $(UNIT_TESTS) $(TEST_NEEDS)
	XYLEM_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) tests $(PYTEST_FLAGS)

# Every model is compiled to machine code before it runs.
test-native:
	@XYLEM_NATIVE=always $(MAKE) test

test-sanitized:
	@$(MAKE) test BUILD=build/sanitized CFLAGS='-O1 -g' \
		SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all'

C_FILES = $(wildcard runtime/*/*.[ch] src/*.h src/*/*.[ch] tests/*/*.[ch])
lint:
	@scripts/install-packages $(PACKAGES) $(LINT_PACKAGES)
	@$(MAKE) -j$(JOBS) lint-c lint-python $(LINTS)

.PHONY: lint-c lint-python
lint-c: $(GENERATED_HEADERS)
	clang-format --dry-run --Werror $(C_FILES)
	@echo clang-tidy
	@printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P$(JOBS) -n8 sh -c \
		'clang-tidy --quiet "$$@" -- $(LANGUAGE) $(WARNINGS) -Werror $(CPPFLAGS) \
		$(filter -I%,$(INCLUDES)) -DXYLEM_VERSION=\"\" 2>/dev/null' clang-tidy

lint-python:
	$(PYTHON) -m flake8 .
	$(PYTHON) -m mypy --strict --cache-dir=$(BUILD)/mypy $(PYTHON_SOURCES)

clean:
	rm -rf build

-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/generated/*.d)
