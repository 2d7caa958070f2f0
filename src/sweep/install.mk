# The libraries and the Python package as they are installed, and `make install`.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
# Where Debian's Python looks below /usr and /usr/local, and any Python below ~/.local.
PYTHON_NAME = $(shell $(PYTHON) -c 'import sys; print("python%d.%d" % sys.version_info[:2])')
PYTHONDIR ?= $(strip $(if $(filter /usr,$(PREFIX)),/usr/lib/python3/dist-packages,\
	$(PREFIX)/lib/$(PYTHON_NAME)/$(if $(filter /usr/local,$(PREFIX)),dist,site)-packages))

# Before 1.0, each minor version may change the structs of xylem.h.
SONAME := libxylem.so.$(basename $(VERSION))
SHARED_LIBRARY := libxylem.so.$(VERSION)
PUBLIC_HEADERS := src/xylem.h
PYTHON_FILES := $(wildcard python/xylem/*.py) python/xylem/py.typed
PYTHON_SOURCES += python/xylem

.PHONY: libraries python install uninstall
libraries: $(BUILD)/lib/$(SHARED_LIBRARY) $(BUILD)/lib/libxylem.a
# Usable in place, with PYTHONPATH=build/python.
python: $(PYTHON_FILES:%=$(BUILD)/%) $(BUILD)/python/xylem/libxylem.so

# The threads of Embree and of the native tier may outlive a dlclose.
$(BUILD)/lib/$(SHARED_LIBRARY): $(BUILD)/libxylem.a
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(SONAME),-z,nodelete,--whole-archive $< -Wl,--no-whole-archive $(LDLIBS) -o $@

# One object, in which the inner names are local and cannot clash with a program's own.
$(BUILD)/lib/libxylem.a: $(BUILD)/libxylem.a
	@mkdir -p $(@D)
	$(LD) -r --whole-archive $< -o $(@D)/xylem.o
	objcopy --wildcard --keep-global-symbol='xylem_*' $(@D)/xylem.o
	@rm -f $@
	$(AR) rcs $@ $(@D)/xylem.o

$(BUILD)/python/xylem/libxylem.so: $(BUILD)/lib/$(SHARED_LIBRARY)
	@mkdir -p $(@D)
	ln -sfr $< $@

$(BUILD)/python/%: python/%
	install -D -m 644 $< $@

define PKG_CONFIG_FILE
prefix=$(PREFIX)
libdir=$(LIBDIR:$(PREFIX)/%=$${prefix}/%)
includedir=$(INCLUDEDIR:$(PREFIX)/%=$${prefix}/%)

Name: Xylem
Description: Runs plant models written in XL
Version: $(VERSION)
Cflags: -I$${includedir}
Libs: -L$${libdir} -lxylem
Libs.private: $(LDLIBS) -pthread
endef

# Only a real installation by root is the linker's business.
REFRESH_LINKER = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then PATH="$$PATH:/sbin" ldconfig; fi

install: export PKG_CONFIG_TEXT = $(PKG_CONFIG_FILE)
install: $(BUILD)/xylem libraries
	install -D -t "$(DESTDIR)$(BINDIR)" $(BUILD)/xylem
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" $(PUBLIC_HEADERS)
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/lib/$(SHARED_LIBRARY) $(BUILD)/lib/libxylem.a
	ln -sf $(SHARED_LIBRARY) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libxylem.so"
	echo "$$PKG_CONFIG_TEXT" | install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/xylem.pc"
	install -D -m 644 -t "$(DESTDIR)$(PYTHONDIR)/xylem" $(PYTHON_FILES)
	ln -sfr "$(DESTDIR)$(LIBDIR)/$(SHARED_LIBRARY)" "$(DESTDIR)$(PYTHONDIR)/xylem/libxylem.so"
	$(REFRESH_LINKER)

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/xylem" $(PUBLIC_HEADERS:src/%="$(DESTDIR)$(INCLUDEDIR)/%")
	rm -f $(foreach name,$(SHARED_LIBRARY) $(SONAME) libxylem.so libxylem.a pkgconfig/xylem.pc,\
		"$(DESTDIR)$(LIBDIR)/$(name)")
	rm -rf "$(DESTDIR)$(PYTHONDIR)/xylem"
	$(REFRESH_LINKER)
