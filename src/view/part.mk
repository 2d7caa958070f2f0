WEB := src/view/web
# The pages do not depend on the compiler's flags, so all builds share them. assets.c names this folder too.
PAGES := build/web
PACKAGES += libmicrohttpd-dev zlib1g-dev $(if $(shell command -v npm),,nodejs npm)
PYTHON_SOURCES += scripts/pack_files.py scripts/pack_help.py
GENERATED += $(BUILD)/generated/bundled_files.c

EXAMPLE_FOLDERS := $(wildcard models models/*/ docs/tutorial docs/tutorial/solutions)
EXAMPLES := $(sort $(wildcard $(foreach extension,rgg lsys xl md csv asc dtd mtg,\
	$(addsuffix /*.$(extension),$(EXAMPLE_FOLDERS:/=)))))

$(BUILD)/generated/bundled_files.c: scripts/pack_files.py $(EXAMPLES) $(EXAMPLE_FOLDERS)
	@mkdir -p $(@D)
	@$(PYTHON) scripts/pack_files.py $(EXAMPLES) > $@

$(WEB)/node_modules/.package-lock.json: $(WEB)/package-lock.json
	cd $(WEB) && npm ci --ignore-scripts --prefer-offline --no-audit --no-fund --silent

$(PAGES)/workbench.js $(PAGES)/player.js: $(PAGES)/%.js: $(wildcard $(WEB)/*.ts $(WEB)/*.css) \
		$(WEB)/node_modules/.package-lock.json
	$(WEB)/node_modules/.bin/esbuild $(WEB)/$*.ts --bundle --minify --format=esm --target=es2022 \
		--log-level=warning --outfile=$@

$(PAGES)/help.json: scripts/prelude.py scripts/pack_help.py docs/lsystems.md $(PRELUDE)
	@mkdir -p $(@D)
	@$(PYTHON) scripts/pack_help.py docs/lsystems.md $(PRELUDE) > $@

$(BUILD)/src/view/assets.o: $(PAGES)/workbench.js $(PAGES)/player.js $(PAGES)/help.json $(WEB)/index.html
