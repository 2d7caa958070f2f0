// xylem check and xylem params

#include "cli/command.h"

static int check_model(const Arguments *arguments) {
    XylemModel *model = load_model(arguments->operands.at[0]);
    if (!model) return EXIT_ERROR;
    fprintf(stderr, "%s has no errors", arguments->operands.at[0]);
    for (size_t i = 0; xylem_method(model, i); i++)
        fprintf(stderr, "%s%s", i ? ", " : "; it can run ", xylem_method(model, i));
    fputs("\n", stderr);
    xylem_unload(model);
    return EXIT_DONE;
}

// The lines are those that --set takes.
static XylemStatus print_parameters(const XylemModel *model, XylemSimulation *simulation) {
    enum { COMMENT_COLUMN = 32 };
    XylemParameter parameter;
    for (size_t i = 0; xylem_parameter(model, i, &parameter); i++) {
        const char *value = xylem_get(simulation, parameter.name);
        if (!value) return XYLEM_FAILED;
        int width = printf("%s = %s", parameter.name, value);
        printf("%*s# %s%s%s\n", width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 2, "", parameter.type,
               *parameter.comment ? ": " : "", parameter.comment);
    }
    return XYLEM_OK;
}

static int list_parameters(const Arguments *arguments) {
    Setup setup;
    int status = setup_read(arguments, &setup) ? EXIT_ERROR : EXIT_USAGE;
    XylemModel *model = status == EXIT_USAGE ? NULL : load_model(arguments->operands.at[0]);
    XylemSimulation *simulation = xylem_new(model, &setup.options);
    if (model) {
        XylemStatus result = simulation ? apply_settings(arguments, simulation) : XYLEM_FAILED;
        status = conclude(simulation, result ? result : print_parameters(model, simulation));
    }
    xylem_free(simulation);
    xylem_unload(model);
    setup_free(&setup);
    return status;
}

const Command check_command = {"check",
                               "MODEL",
                               "Compile a model and list its errors, without running it",
                               "  xylem check Spruce.rgg\n",
                               1,
                               1,
                               {NULL},
                               check_model};

const Command params_command = {"params",
                                "MODEL",
                                "List the constants and top-level fields that --set can change",
                                "  xylem params Spruce.rgg\n"
                                "  xylem params Spruce.rgg --set leader=0.5\n",
                                1,
                                1,
                                {simulation_options},
                                list_parameters};
