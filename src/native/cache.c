// When to build, where the result goes, and loading it.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/clock.h"
#include "base/guard.h"
#include "base/outfile.h"
#include "native/native.h"

enum { WARM = 3, HOT = 50, SMALL_FUNCTION = 200, SMALL_MODEL = 1500, RETRY_SECONDS = 120 };

// Seconds of interpreting before the first build; each further one waits four times as long. The time
// between two ticks counts only up to a limit, since the rest went elsewhere.
static const double FIRST_PATIENCE = 0.008, LONGEST_TICK = 0.003;

// $1 is the path without its extension. The source stays if the compiler fails, which keeps others from
// trying again at once. Java's arithmetic needs the same flags as the interpreter has, and without
// built-ins the compiler does not put its own sines in the place of the library's.
#define BUILD_SCRIPT                                                                                         \
    "nice ${XYLEM_CC:-cc} -std=c17 -O2 -w -fwrapv -ffp-contract=off -fno-math-errno -fno-builtin -fPIC "     \
    "-fno-plt -fvisibility=hidden -shared -Wl,-z,defs \"$1.c\" -o \"$1.$$\" -lm && mv \"$1.$$\" \"$1.so\" "  \
    "&& "                                                                                                    \
    "rm -f \"$1.c\" && find \"${1%/*}\" -ignore_readdir_race -type f -mtime +30 -delete"

static XXH128_hash_t hash_of(const Program *program) {
    Text all = {0};
    struct utsname machine;
    if (!uname(&machine)) text_add(&all, machine.machine);
    describe_translator(&all);
    vec_each (entry, &program->functions) {
        const Function *function = *entry;
        uint32_t sizes[] = {function->length, function->register_count, function->parameter_count,
                            function->handler_count};
        text_append(&all, (const char *)sizes, sizeof sizes);
        text_append(&all, (const char *)function->parameter_kinds, function->parameter_count);
        text_append(&all, (const char *)function->code, function->length * sizeof(Instruction));
        text_append(&all, (const char *)function->handlers, function->handler_count * sizeof(Handler));
        text_append(&all, (const char *)function->arguments, function->argument_count * sizeof(Argument));
    }
    XXH128_hash_t hash = XXH3_128bits(all.at, all.count);
    vec_free(&all);
    return hash;
}

static void find_stem(NativeTier *tier) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/')
        text_add(&tier->stem, cache);
    else if (home && *home == '/')
        text_format(&tier->stem, "%s/.cache", home);
    else
        return;
    XXH128_hash_t hash = hash_of(tier->program);
    text_format(&tier->stem, "/xylem/%016llx%016llx-", (unsigned long long)hash.high64,
                (unsigned long long)hash.low64);
}

// Code is loaded from there, so nobody else may be able to write to it.
static bool has_private_folder(const NativeTier *tier, bool makes) {
    char *folder = copy_string(tier->stem.at);
    *strrchr(folder, '/') = '\0';
    char *last = strrchr(folder, '/');
    *last = '\0';
    if (makes) mkdir(folder, 0700);
    *last = '/';
    if (makes) mkdir(folder, 0700);
    struct stat status;
    bool is_private =
        !stat(folder, &status) && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
    free(folder);
    return is_private;
}

static Text path_of(const NativeTier *tier, int generation, const char *extension) {
    Text path = {0};
    text_format(&path, "%s%d%s", tier->stem.at, generation, extension);
    return path;
}

static bool exists(const NativeTier *tier, int generation) {
    Text path = path_of(tier, generation, ".so");
    bool is_there = generation < MAX_GENERATIONS && !access(path.at, R_OK);
    vec_free(&path);
    return is_there;
}

static void load_latest(NativeTier *tier) {
    int count = tier->generation;
    while (exists(tier, count)) count++;
    if (count == tier->generation || !has_private_folder(tier, false)) return;
    Text path = path_of(tier, count - 1, ".so");
    void *library = tier->libraries[count - 1] = dlopen(path.at, RTLD_NOW);
    const NativeFunction *(*link_model)(void *const *) = library ? dlsym(library, "link_model") : NULL;
    vec_free(&path);
    if (!link_model) return;
    tier->entries = link_model(native_imports);
    tier->generation = count;
    tier->interpreted = 0;
    tier->is_building = false;
}

// `script` returns when the build has ended, or at once.
static void run_script(const char *script, const char *stem, bool is_quiet) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    // A build that outlives the run must not hold its pipes open.
    for (int descriptor = 0; descriptor < (is_quiet ? 3 : 2); descriptor++)
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    pid_t shell;
    if (!posix_spawn(&shell, "/bin/sh", &actions, NULL,
                     (char *[]){"sh", "-c", (char *)script, "sh", (char *)stem, NULL}, environ))
        TEMP_FAILURE_RETRY(waitpid(shell, NULL, 0));
    posix_spawn_file_actions_destroy(&actions);
}

// Without counts, everything.
static bool *choose_functions(const NativeTier *tier, const uint32_t *heat) {
    const Function *const *functions = tier->program->functions.at;
    bool *chosen = allocate(tier->function_count, sizeof(bool));
    size_t own_length = 0;
    for (uint32_t id = 0; id < tier->function_count; id++)
        own_length += functions[id]->is_builtin ? 0 : functions[id]->length;
    for (uint32_t id = 0; id < tier->function_count; id++) {
        // Small functions come along as soon as they have run, to be inlined where they get hot later.
        bool is_wanted = !heat || heat[id] >= (functions[id]->length <= SMALL_FUNCTION ? WARM : HOT);
        // So does all of a small model, since its later steps may run other methods.
        is_wanted |= !functions[id]->is_builtin && own_length <= SMALL_MODEL;
        chosen[id] = can_translate(functions[id]) && (is_wanted || (tier->entries && tier->entries[id]));
    }
    return chosen;
}

static void build(NativeTier *tier, const uint32_t *heat) {
    tier->is_building = true;
    if (tier->generation == MAX_GENERATIONS || !has_private_folder(tier, true)) return;
    Text stem = path_of(tier, tier->generation, ""), path = path_of(tier, tier->generation, ".c"), code = {0},
         error = {0};
    struct stat status;
    if (!heat || stat(path.at, &status) || time(NULL) - status.st_mtime > RETRY_SECONDS) {
        bool *chosen = choose_functions(tier, heat);
        translate_program(tier->program, chosen, tier->function_count, &code);
        free(chosen);
        if (write_file(path.at, code.at, code.count, &error))
            run_script(heat ? "(" BUILD_SCRIPT ") &" : BUILD_SCRIPT, stem.at, heat);
    }
    vec_free(&stem);
    vec_free(&path);
    vec_free(&code);
    vec_free(&error);
}

static void build_everything(NativeTier *tier) {
    // Such builds have a name of their own, since others may be partial.
    text_add(&tier->stem, "all-");
    load_latest(tier);
    if (!tier->entries) build(tier, NULL);
    load_latest(tier);
    if (!tier->entries)
        fail("XYLEM_NATIVE is `always`, but the model could not be compiled to %s0.so", tier->stem.at);
}

static void install(NativeTier *tier, Vm *vm) {
    if (vm->generation == tier->generation) return;
    pthread_mutex_lock(&tier->lock);
    for (uint32_t id = 0; id < tier->function_count; id++)
        if (tier->entries[id]) vm->entries[id] = tier->entries[id];
    vm->generation = tier->generation;
    pthread_mutex_unlock(&tier->lock);
}

typedef struct {
    NativeTier *tier;
    const Vm *vm;
} Tick;

static void consider_building(void *context) {
    NativeTier *tier = ((Tick *)context)->tier;
    double now = steady_seconds(), passed = now - tier->last_tick;
    if (tier->is_building && passed < FIRST_PATIENCE) return;
    tier->last_tick = now;
    tier->interpreted += passed < LONGEST_TICK ? passed : LONGEST_TICK;
    if (tier->is_building)
        load_latest(tier);
    else if (tier->interpreted > FIRST_PATIENCE * (1 << 2 * tier->generation))
        build(tier, ((Tick *)context)->vm->heat);
}

static void tick(NativeTier *tier, Vm *vm, const Function *function) {
    // A function that has been compiled goes on in the interpreter until it returns.
    bool could_gain = function && function->id < tier->function_count && can_translate(function) &&
                      !vm->entries[function->id];
    if (could_gain && tier->stem.count && !pthread_mutex_trylock(&tier->lock)) {
        // The run goes on well without a build, whatever keeps it from starting.
        guarded(consider_building, &(Tick){tier, vm}, (char[FAILURE_SIZE]){0});
        pthread_mutex_unlock(&tier->lock);
    }
    install(tier, vm);
}

void tier_init(NativeTier *tier, Program *program) {
    const char *wish = getenv("XYLEM_NATIVE");
    *tier = (NativeTier){program,
                         !wish                     ? TIER_WHEN_HOT
                         : !strcmp(wish, "never")  ? TIER_NEVER
                         : !strcmp(wish, "always") ? TIER_ALWAYS
                                                   : TIER_WHEN_HOT,
                         (uint32_t)program->functions.count, .lock = PTHREAD_MUTEX_INITIALIZER};
    program->tier = tier;
    program->tick = tick;
    if (tier->policy != TIER_NEVER) find_stem(tier);
    if (tier->stem.count) tier->policy == TIER_ALWAYS ? build_everything(tier) : load_latest(tier);
}

void tier_free(NativeTier *tier) {
    for (int i = 0; i < MAX_GENERATIONS; i++)
        if (tier->libraries[i]) dlclose(tier->libraries[i]);
    vec_free(&tier->stem);
}
