TEST_NEEDS += $(BUILD)/tests/limits/xylem

# The command, with an allocator that fails on request. The objects are known only after this file is read.
.SECONDEXPANSION:
$(BUILD)/tests/limits/xylem: $(BUILD)/tests/limits/failing_allocator.o $$(CLI_OBJECTS) $$(LIBRARY_OBJECTS)
	@$(LINK) $(patsubst %,-Xlinker --wrap=%,malloc calloc reallocarray strdup) $^ $(LDLIBS) -o $@
