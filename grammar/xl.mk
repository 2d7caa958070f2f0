# Each grammar/NAME.re gives NAME_lexer.c, and each grammar/NAME.y gives NAME.c with its tokens in NAME.h.
# Lemon fails on a conflict; run it without -q to see the states.
LEXERS := $(patsubst grammar/%.re,$(BUILD)/generated/%_lexer.c,$(wildcard grammar/*.re))
PARSERS := $(patsubst grammar/%.y,$(BUILD)/generated/%.c,$(wildcard grammar/*.y))
GENERATED += $(LEXERS) $(PARSERS)
GENERATED_HEADERS += $(PARSERS:.c=.h)

$(BUILD)/generated/%_lexer.c: grammar/%.re
	@mkdir -p $(@D)
	re2c -W -Werror --no-generation-date $< -o $@

# Lemon leaves a header alone if its text is the same.
$(BUILD)/generated/%.c $(BUILD)/generated/%.h: grammar/%.y
	@mkdir -p $(@D)
	lemon -q -T/usr/share/lemon/lempar.c -d$(@D) $<
	@touch $(@D)/$*.h
