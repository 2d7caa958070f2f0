PRELUDE := $(sort $(wildcard runtime/library/prelude/*.xl))
NATIVE_SOURCES := $(sort $(wildcard runtime/library/*.c))
GENERATED += $(BUILD)/generated/prelude.c
PACKAGES += python3 libpcre2-dev
PYTHON_SOURCES += scripts/prelude.py scripts/pack_prelude.py

$(BUILD)/generated/prelude.c: scripts/prelude.py scripts/pack_prelude.py $(PRELUDE) $(NATIVE_SOURCES)
	@mkdir -p $(@D)
	$(PYTHON) scripts/pack_prelude.py $(PRELUDE) $(NATIVE_SOURCES) > $@
