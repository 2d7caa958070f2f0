# What is installed besides the programs and libraries, and the archives that Xylem is handed on in.
DATADIR ?= $(PREFIX)/share
# As they are installed below DATADIR. The first folder tells describe.py what to write.
DESCRIPTIONS := man/man1/xylem.1 bash-completion/completions/xylem zsh/site-functions/_xylem \
	fish/vendor_completions.d/xylem.fish
PYTHON_SOURCES += packaging/describe.py
TEST_PACKAGES += man-db bash-completion zsh fish git
TEST_NEEDS += installable

.PHONY: installable install-data uninstall-data dist deb
installable: $(BUILD)/xylem libraries $(DESCRIPTIONS:%=$(BUILD)/packaging/share/%)

$(BUILD)/packaging/share/%: packaging/describe.py packaging/xylem.1.in $(BUILD)/xylem
	@mkdir -p $(@D)
	$(PYTHON) $< $(BUILD)/xylem $(firstword $(subst /, ,$*)) > $@

install: install-data
install-data: installable
	for name in $(DESCRIPTIONS); do \
		install -D -m 644 $(BUILD)/packaging/share/$$name "$(DESTDIR)$(DATADIR)/$$name" || exit; done
	find $(wildcard README.md CHANGELOG.md) LICENSE docs models -type f | while read -r name; do \
		install -D -m 644 "$$name" "$(DESTDIR)$(DATADIR)/doc/xylem/$$name" || exit; done

uninstall: uninstall-data
uninstall-data:
	rm -f $(DESCRIPTIONS:%="$(DESTDIR)$(DATADIR)/%")
	rm -rf "$(DESTDIR)$(DATADIR)/doc/xylem"

ARCHIVES ?= $(BUILD)

dist:
	@mkdir -p "$(ARCHIVES)"
	git archive --prefix=xylem-$(VERSION)/ -o "$(ARCHIVES)/xylem-$(VERSION).tar.gz" HEAD

deb: installable
	stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && umask 022 && \
	$(MAKE) -s $(addprefix --old-file=,$(BUILD)/xylem $(BUILD)/libxylem.a) install DESTDIR="$$stage/debian/xylem" \
		PREFIX=/usr LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) && \
	packaging/make-deb "$$stage" $(VERSION) "$(ARCHIVES)"
