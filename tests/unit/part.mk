# Lines of src/ and runtime/ that the tests run. Left out are the tests that cap the size of files, which
# would cut the counters off, and those that link against the library.
UNCOUNTED := full_disk or cannot_grow or failed_write or failed_allocations or test_embedding
.PHONY: coverage
coverage:
	@scripts/install-packages gcovr
	@find build/coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) test BUILD=build/coverage CFLAGS=-O1 SANITIZE=--coverage PYTEST_FLAGS="-k 'not ($(UNCOUNTED))'"
	gcovr --filter src/ --filter runtime/ --gcov-ignore-parse-errors --print-summary build/coverage
