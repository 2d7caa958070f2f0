// xylem view
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/bundled.h"
#include "base/outfile.h"
#include "view/workbench.h"

// A browser keeps unsaved text by port, so the same one is tried first at each start.
enum { USUAL_PORT = 8642, USUAL_MAX_NODES = 10000000 };

static bool find_model(Workbench *workbench, const char *given, Text *error) {
    Arena *arena = &workbench->setup.arena;
    const BundledFile *bundled = given && is_bundled_path(given) ? bundled_model(given + 1, error) : NULL;
    if (error->count) return false;
    if (bundled) workbench->model = arena_format(arena, "@%s", bundled->name), given = NULL;
    char *path = arena_allocate(arena, PATH_MAX);
    if (!realpath(given ? given : ".", path))
        return refuse(error, "cannot open %s: %s", given ? given : "this folder", strerror(errno));
    workbench->folder = path;
    if (!given) return true;
    char *slash = strrchr(path, '/');
    *slash = '\0';
    workbench->model = slash + 1;
    return true;
}

// Other users can read a program's arguments, so the token goes to the browser in a private file.
static void open_browser(Workbench *workbench, const char *address) {
    Arena *arena = &workbench->setup.arena;
    char *path = arena_format(arena, "%s/start.html", workbench->scratch);
    char *page = arena_format(arena, "<meta http-equiv=refresh content='0; url=%s'>\n", address);
    Text error = {0};
    bool has_page = write_file(path, page, strlen(page), &error);
    vec_free(&error);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    // The browser must not end with us at Ctrl+C, nor inherit the signals that we block.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    if (!has_page ||
        posix_spawnp(NULL, "xdg-open", &actions, &attributes, (char *[]){"xdg-open", path, NULL}, environ))
        fputs("Open that address in a browser.\n", stderr);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
}

static bool serve(Workbench *workbench, Text *error) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT), sigaddset(&endings, SIGTERM), sigaddset(&endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    for (size_t i = 0; i + 1 < sizeof workbench->token; i++)
        workbench->token[i] = "0123456789abcdef"[arc4random_uniform(16)];
    struct MHD_Daemon *daemon = server_start(workbench);
    if (!daemon && !option_value(workbench->arguments, "port"))
        workbench->port = 0, daemon = server_start(workbench);
    if (!daemon) return refuse(error, "cannot listen on port %d; --port chooses another", workbench->port);
    char *address =
        arena_format(&workbench->setup.arena, "http://127.0.0.1:%d/%s/", workbench->port, workbench->token);
    puts(address);
    fflush(stdout);
    if (!option_value(workbench->arguments, "no-browser")) open_browser(workbench, address);
    fputs("The workbench runs until you press Ctrl+C.\n", stderr);
    sigwait(&endings, &(int){0});
    // A second Ctrl+C ends us at once.
    pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
    grower_interrupt(&workbench->bench);
    grower_interrupt(&workbench->gallery);
    server_stop(daemon);
    plant_free(workbench->bench.plant);
    return true;
}

static int view_model(const Arguments *arguments) {
    Grower idle = {PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};
    Workbench workbench = {arguments, .bench = idle, .gallery = idle, .disk = PTHREAD_MUTEX_INITIALIZER};
    int64_t port = USUAL_PORT;
    int status = EXIT_USAGE;
    Text error = {0};
    if (setup_read(arguments, &workbench.setup) && option_integer(arguments, "port", 0, UINT16_MAX, &port)) {
        if (!option_value(arguments, "max-nodes")) workbench.setup.options.max_nodes = USUAL_MAX_NODES;
        workbench.port = (int)port;
        bool is_done =
            find_model(&workbench, arguments->operands.count ? arguments->operands.at[0] : NULL, &error) &&
            scratch_make(&workbench, &error) && serve(&workbench, &error);
        if (!is_done) fprintf(stderr, "error: %s\n", error.at);
        status = is_done ? EXIT_DONE : EXIT_ERROR;
    }
    scratch_remove(&workbench);
    setup_free(&workbench.setup);
    vec_free(&error);
    return status;
}

static const Option view_options[] = {
    {"port", "N", "default 8642, or a free one if that is taken"},
    {"no-browser", NULL, "only print the address"},
    {0},
};

const Command view_command = {"view",
                              "[MODEL]",
                              "Edit, grow and explore a model in the browser; without one, open the gallery",
                              "  xylem view\n"
                              "  xylem view Spruce.rgg --steps 8\n",
                              0,
                              1,
                              {view_options, simulation_options},
                              view_model};
