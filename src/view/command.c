#include "cli/command.h"

static int refuse_command(const Arguments *arguments) {
    return usage_error("%s is not built yet", arguments->command->name);
}

const Command view_command = {"view", "MODEL", "Not built yet", "", 0, 1, {NULL}, refuse_command};
