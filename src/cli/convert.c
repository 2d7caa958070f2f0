// xylem convert
#include <string.h>

#include "base/outfile.h"
#include "base/path.h"
#include "cli/command.h"

static int check_outputs(const Arguments *arguments, const char *input) {
    if (!option_value(arguments, "output")) return usage_error("say what to write, as in `-o tree.png`");
    each_value(given, arguments, "output") {
        if (is_same_file(input, given->value))
            return usage_error("%s is the input itself: choose another name for the output", given->value);
        if (has_extension(given->value, "rgg") && !xylem_names_lsystem(input))
            return usage_error("only an L-system (.lsys or .txt) can be converted to .rgg");
    }
    return EXIT_DONE;
}

static int translate(const char *input, const char *output) {
    XylemModel *model = load_model(input);
    const char *xl = xylem_translation(model);
    Text error = {0};
    bool is_written = xl && write_file(output, xl, strlen(xl), &error);
    if (error.count) fprintf(stderr, "error: %s\n", error.at);
    vec_free(&error);
    xylem_unload(model);
    return is_written ? EXIT_DONE : EXIT_ERROR;
}

// All outputs but XL come from a run, in which only an L-system takes steps.
static int convert(const Arguments *arguments) {
    static const Option steps = {"steps"};
    const char *input = arguments->operands.at[0];
    int status = check_outputs(arguments, input);
    Arguments run = *arguments;
    run.options.at = NULL, run.options.count = run.options.capacity = 0;
    vec_each (given, &arguments->options) {
        if (strcmp(given->option->name, "output") != 0 || !has_extension(given->value, "rgg"))
            vec_push(&run.options, *given);
        else if (!status)
            status = translate(input, given->value);
    }
    if (!xylem_names_lsystem(input)) vec_push(&run.options, (Given){&steps, "0"});
    if (!status && option_value(&run, "output")) status = run_command.run(&run);
    vec_free(&run.options);
    return status;
}

static const Option convert_options[] = {
    {"output", "FILE", "write this; .rgg is an L-system as XL", 'o'},
    {0},
};

const Command convert_command = {"convert",
                                 "MODEL",
                                 "Write an L-system as XL, or a measured plant in another format",
                                 "  xylem convert koch.lsys -o Koch.rgg\n"
                                 "  xylem convert tree.dtd -o tree.png -o tree.mtg\n",
                                 1,
                                 1,
                                 {convert_options, export_options},
                                 convert};
