PYTHON_SOURCES += scripts/make_reference.py

.PHONY: reference
reference:
	$(PYTHON) scripts/make_reference.py docs
