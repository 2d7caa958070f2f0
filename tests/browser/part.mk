BROWSER_TOOLS := tests/browser/node_modules
TEST_PACKAGES += chromium
TEST_NEEDS += $(BROWSER_TOOLS)/.package-lock.json
LINTS += lint-web

$(BROWSER_TOOLS)/.package-lock.json: tests/browser/package-lock.json
	cd tests/browser && npm ci --ignore-scripts --prefer-offline --no-audit --no-fund --silent

.PHONY: lint-web bench-edit
lint-web: $(BROWSER_TOOLS)/.package-lock.json $(WEB)/node_modules/.package-lock.json
	$(BROWSER_TOOLS)/.bin/tsc -p $(WEB)
	$(BROWSER_TOOLS)/.bin/eslint --max-warnings 0 -c tests/browser/eslint.config.js $(WEB) tests/browser \
		tests/bench/edit_latency.mjs

bench-edit: all $(BROWSER_TOOLS)/.package-lock.json
	@scripts/install-packages chromium
	@XYLEM_BUILD=$(abspath $(BUILD)) node tests/bench/edit_latency.mjs
