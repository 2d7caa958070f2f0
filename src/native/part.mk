# The headers that the instructions' bodies need, as one text for the generated C to start with.
NATIVE_HEADERS := $(addprefix runtime/,base/memory.h base/text.h base/map.h base/random.h vm/program.h vm/heap.h \
	graph/graph.h rewrite/rewrite.h vm/vm.h vm/walk.h rewrite/shortcuts.h vm/interpreter.h)
GENERATED += $(BUILD)/generated/native_headers.c
PACKAGES += libxxhash-dev

$(BUILD)/generated/native_headers.c: $(NATIVE_HEADERS) $(wildcard src/native/*.c)
	@mkdir -p $(@D)
	{ echo 'const char native_headers[] ='; \
	  sed -e '/^#pragma once/d' -e 's|^#include "vm/opcodes.h"||' -e '/^#include "/d' -e '/^ *\/\//d' \
	      -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' $(NATIVE_HEADERS); echo ';'; } > $@
	echo "const char native_translator[] = \"$$(cat src/native/*.c | cksum)\";" >> $@
