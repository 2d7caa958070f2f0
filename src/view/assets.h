// The pages as esbuild has bundled them, each ended by a zero.
#pragma once

extern const char workbench_html[], workbench_script[], workbench_style[], workbench_help[];
extern const char player_script[], player_style[];
