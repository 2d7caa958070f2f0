FUZZ_SECONDS ?= 600
FUZZ_PACKAGES := clang libclang-rt-14-dev
FUZZ_CC ?= clang
PYTHON_SOURCES += tests/fuzz/run.py tests/fuzz/library_calls.py

# One program holds all targets, so that there is one build.
.PHONY: fuzz test-fuzz fuzzer
fuzzer:
	@scripts/install-packages $(PACKAGES) $(FUZZ_PACKAGES)
	@$(MAKE) -s -j$(JOBS) build/fuzz/fuzzer BUILD=build/fuzz CC='$(FUZZ_CC)' CFLAGS='-O1 -gline-tables-only' \
		SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

fuzz: fuzzer
	$(PYTHON) tests/fuzz/run.py --seconds $(FUZZ_SECONDS) $(FUZZ_TARGETS)

test-fuzz: fuzzer
	$(PYTHON) tests/fuzz/run.py $(FUZZ_TARGETS)

$(BUILD)/fuzzer: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*.c)) $(BUILD)/generated/typed_models.o \
		$(BUILD)/libxylem.a
	@$(LINK) -fsanitize=fuzzer $^ $(LDLIBS) -o $@

$(BUILD)/generated/typed_models.c: tests/fuzz/typed_models.txt
	@mkdir -p $(@D)
	{ echo 'const char typed_models[] ='; sed -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' $<; echo ';'; } > $@
