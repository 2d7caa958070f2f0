PACKAGES += libmd-dev
TEST_PACKAGES += python3-scipy r-base-core time locales
LINT_PACKAGES += python3-numpy
TEST_NEEDS += python libraries
PYTHON_SOURCES += tests/bench/sweep.py

include src/sweep/install.mk

.PHONY: test-slurm test-threads
test-slurm:
	@scripts/install-packages $(PACKAGES) python3-pytest
	@scripts/install-servers munge slurmctld slurmd slurm-client
	@$(MAKE) -j$(JOBS) all
	XYLEM_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q tests/slurm/cluster_tests.py $(PYTEST_FLAGS)

# Embree's threads are not instrumented. The kernel's widest address randomization is too much for the
# sanitizer, so setarch turns it off.
THREADS_BUILD := build/threads
test-threads:
	@scripts/install-packages $(PACKAGES) python3-pytest python3-pytest-xdist python3-numpy python3-pil
	@$(MAKE) -j$(JOBS) BUILD=$(THREADS_BUILD) CFLAGS='-O1 -g1' SANITIZE=-fsanitize=thread all \
		$(THREADS_BUILD)/tests/unit/simulations
	TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1' XYLEM_BUILD=$(abspath $(THREADS_BUILD)) \
		setarch -R $(PYTHON) -m pytest -q -n $(JOBS) tests/test_sweep*.py \
		'tests/test_units.py::test_unit[simulations]' $(PYTEST_FLAGS)
