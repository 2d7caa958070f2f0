#include <string.h>

#include "cli/command.h"

enum { HELP_COLUMN = 30, LINE_WIDTH = 80, GAP = 2 };

void print_overview(FILE *out) {
    fputs("Xylem grows plant models written in XL, the rule language of GroIMP.\n\nusage: xylem COMMAND "
          "...\n\n",
          out);
    for (const Command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fprintf(out,
            "\nexamples:\n  xylem run @spruce --steps 13 -o spruce.png\n%s\n"
            "A MODEL is a file, a project's folder, or with @ one of the bundled models.\n"
            "`xylem COMMAND --help` says more, and `xylem --version` gives the version.\n",
            run_command.examples);
}

// Of the whole words that fit.
static int fitting_length(const char *text, size_t room) {
    const char *space = strlen(text) > room ? memrchr(text, ' ', room + 1) : NULL;
    return (int)(space ? (size_t)(space - text) : strlen(text));
}

static void print_option(const Option *option, FILE *out) {
    int width = fprintf(out, "  %c%c%c --%s%s%s", option->letter ? '-' : ' ',
                        option->letter ? option->letter : ' ', option->letter ? ',' : ' ', option->name,
                        option->value ? " " : "", option->value ? option->value : "");
    if (width + GAP > HELP_COLUMN) fputs("\n", out), width = 0;
    for (const char *rest = option->help; *rest; width = 0) {
        int length = fitting_length(rest, LINE_WIDTH - HELP_COLUMN);
        fprintf(out, "%*s%.*s\n", HELP_COLUMN - width, "", length, rest);
        rest += length + (rest[length] == ' ');
    }
}

void print_help(const Command *command, FILE *out) {
    fprintf(out, "usage: xylem %s %s%s\n\n%s.\n", command->name, command->operands,
            *command->option_lists ? " [OPTION]..." : "", command->summary);
    bool exports = false;
    for (const Option *const *list = command->option_lists; *list; list++) {
        fputs("\n", out);
        for (const Option *option = *list; option->name; option++) print_option(option, out);
        exports |= *list == export_options;
    }
    const char *extension, *description;
    for (size_t i = 0; exports && xylem_format(i, &extension, &description); i++)
        fprintf(out, "%s  .%-8s%s\n", i ? "" : "\nformats:\n", extension, description);
    fprintf(out, "\nexamples:\n%s", command->examples);
}
