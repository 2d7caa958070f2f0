TEST_NEEDS += $(BUILD)/tests/formats/save tests/formats/node_modules/.package-lock.json

$(BUILD)/tests/formats/save: $(BUILD)/tests/formats/save.o $(BUILD)/libxylem.a
	$(LINK) $^ $(LDLIBS) -o $@

tests/formats/node_modules/.package-lock.json: tests/formats/package-lock.json
	cd tests/formats && npm ci --no-audit --no-fund --silent
