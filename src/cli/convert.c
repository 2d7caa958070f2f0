#include "cli/command.h"

static int refuse_command(const Arguments *arguments) {
    return usage_error("%s is not built yet", arguments->command->name);
}

const Command convert_command = {"convert", "MODEL", "Not built yet", "", 0, 1, {NULL}, refuse_command};
