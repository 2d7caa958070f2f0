#include <string.h>

#include "cli/command.h"

enum { HELP_COLUMN = 30 };

void print_overview(FILE *out) {
    fputs("Xylem grows plant models written in XL, the rule language of GroIMP.\n\nusage: xylem COMMAND "
          "...\n\n",
          out);
    for (const Command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fprintf(out,
            "\nexamples:\n%s\n`xylem COMMAND --help` says more, and `xylem --version` gives the version.\n",
            run_command.examples);
}

static void print_option(const Option *option, FILE *out) {
    int width =
        fprintf(out, "  %c%c%c --%s %s", option->letter ? '-' : ' ', option->letter ? option->letter : ' ',
                option->letter ? ',' : ' ', option->name, option->value ? option->value : "");
    fprintf(out, "%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", option->help);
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
