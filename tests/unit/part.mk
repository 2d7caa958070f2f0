# Lines of src/ and runtime/ that the tests run.
.PHONY: coverage
coverage:
	@scripts/install-packages gcovr
	@find build/coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) test BUILD=build/coverage CFLAGS=-O1 SANITIZE=--coverage
	gcovr --filter src/ --filter runtime/ --gcov-ignore-parse-errors --print-summary build/coverage
