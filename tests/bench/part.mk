.PHONY: bench
bench:
	@scripts/install-packages $(PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) -s -j$(JOBS) all $(BUILD)/baseline
	XYLEM_BUILD=$(abspath $(BUILD)) $(PYTHON) tests/bench/engine.py $(WORKLOADS)
	$(if $(WORKLOADS),,XYLEM_BUILD=$(abspath $(BUILD)) $(PYTHON) tests/bench/sweep.py)
	$(if $(WORKLOADS),,@$(MAKE) -s bench-edit)

$(BUILD)/baseline: tests/bench/baseline.c
	$(CC) -O2 $< -o $@ -lm
