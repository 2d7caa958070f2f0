#include "view/assets.h"

#define EMBED(name, path)                                                                                    \
    __asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n.incbin \"" path "\"\n.byte "              \
            "0\n.popsection")

EMBED(workbench_html, "src/view/web/index.html");
EMBED(workbench_script, "build/web/workbench.js");
EMBED(workbench_style, "build/web/workbench.css");
EMBED(workbench_help, "build/web/help.json");
EMBED(player_script, "build/web/player.js");
EMBED(player_style, "build/web/player.css");
