#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggestion.h"
#include "cli/command.h"

enum { FIRST_LONG = 256 };

int usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    return EXIT_USAGE;
}

typedef VEC(const Option *) Options;

static void report_option(const Command *command, const Options *known, const char *word, bool lacks_value) {
    if (lacks_value) {
        usage_error("%s needs a value", word);
        return;
    }
    vec_each (option, known) {
        size_t length = strlen((*option)->name);
        if (strncmp(word + 2, (*option)->name, length) != 0 || word[2 + length] != '=') continue;
        usage_error("--%s takes no value", (*option)->name);
        return;
    }
    Suggestion suggestion = {.wanted = word + strspn(word, "-")};
    vec_each (option, known) suggest(&suggestion, (*option)->name);
    if (suggestion.best && strcmp(suggestion.best, suggestion.wanted) != 0)
        usage_error("%s has no option %s; did you mean --%s?", command->name, word, suggestion.best);
    else
        usage_error("%s has no option %s; `xylem %s --help` lists them", command->name, word, command->name);
}

static bool check_operands(const Command *command, const Arguments *arguments) {
    if (arguments->operands.count > command->most_operands)
        usage_error("`%s` is one argument too many: xylem %s %s",
                    arguments->operands.at[command->most_operands], command->name, command->operands);
    else if (arguments->operands.count < command->fewest_operands)
        usage_error("something is missing: xylem %s %s", command->name, command->operands);
    else
        return true;
    return false;
}

bool parse_arguments(const Command *command, char **words, Arguments *arguments) {
    Options known = {0};
    VEC(struct option) longs = {0};
    Text letters = {0};
    text_add(&letters, "-:");
    for (const Option *const *list = command->option_lists; *list; list++)
        for (const Option *option = *list; option->name; option++) {
            vec_push(&longs,
                     (struct option){option->name, option->value != NULL, NULL,
                                     option->letter ? option->letter : FIRST_LONG + (int)known.count});
            vec_push(&known, option);
            if (option->letter) text_format(&letters, "%c%s", option->letter, option->value ? ":" : "");
        }
    vec_push(&longs, (struct option){0});
    int count = 0, code;
    for (words--; words[count];) count++;
    while ((code = getopt_long(count, words, letters.at, longs.at, NULL)) != -1 && code != '?' &&
           code != ':') {
        if (code == 1) vec_push(&arguments->operands, optarg);
        for (size_t i = 0; i < known.count; i++)
            if (longs.at[i].val == code)
                vec_push(&arguments->options, (Given){known.at[i], optarg ? optarg : ""});
    }
    bool is_known_letter = optopt >= FIRST_LONG || (isalnum(optopt) && strchr(letters.at, optopt));
    if (code != -1)
        report_option(command, &known,
                      code == '?' && optopt && !is_known_letter ? (char[]){'-', (char)optopt, 0}
                                                                : words[optind - 1],
                      code == ':');
    while (code == -1 && optind < count) vec_push(&arguments->operands, words[optind++]);
    vec_free(&known);
    vec_free(&longs);
    vec_free(&letters);
    arguments->command = command;
    return code == -1 && check_operands(command, arguments);
}

const char *option_value(const Arguments *arguments, const char *name) {
    const char *value = NULL;
    each_value(given, arguments, name) value = given->value;
    return value;
}

bool option_integer(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                    int64_t *number) {
    const char *text = option_value(arguments, name);
    if (!text) return true;
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    if (end != text && !*end && !errno && *number >= least && *number <= most) return true;
    if (least == INT64_MIN)
        usage_error("--%s needs a whole number, not `%s`", name, text);
    else
        usage_error("--%s needs a whole number from %lld to %lld, not `%s`", name, (long long)least,
                    (long long)most, text);
    return false;
}

const char *arena_trimmed(Arena *arena, const char *start, const char *end) {
    while (start < end && isspace((unsigned char)*start)) start++;
    while (end > start && isspace((unsigned char)end[-1])) end--;
    return arena_string(arena, start, (size_t)(end - start));
}
