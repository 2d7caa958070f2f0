// The server behind `xylem view`. Each request runs on a thread of its own.
#pragma once

#include <pthread.h>

#include "cli/command.h"

typedef struct {
    const char *name, *value;
    size_t length; // of the value, which may hold zeros
} FormField;

// A request and its answer. The answer is `json`, with `data` behind it if there is any.
typedef struct {
    VEC(FormField) form;
    Text json, data;
    Text error; // for the user, in place of the answer
    Arena arena;
} Exchange;

typedef VEC(uint64_t) Counts;

// A page that plays the growth.
typedef struct {
    int64_t planned;
    const char *color_by;
    Text frames, error; // the error is ready to print
    int64_t last_step;
} GrowthPage;

// A simulation, with all that it was grown from and all that it has said.
typedef struct {
    XylemModel *model;
    XylemSimulation *simulation;
    uint64_t serial;
    GrowthPage *page; // gets each step, unless it is null
    Text recipe;      // the model, the seed and the settings
    Text plan;        // the steps taken, each followed by a comma
    Text console, parameters, graph_before;
    Counts matches_before; // by rule, before the last step
    bool is_clipped;       // the console has lost its beginning
    bool is_spent;         // further steps might differ from those of a fresh run
} Plant;

// Works on one plant, for one request at a time.
typedef struct {
    pthread_mutex_t turn;
    Plant *plant;
    uint64_t serial, epoch; // of the last plant, and of the request whose turn it is
    pthread_mutex_t lock;   // over what follows
    XylemSimulation *running;
    uint64_t interruptions;
} Grower;

typedef struct {
    const Arguments *arguments;
    Setup setup;
    const char *folder, *model; // absolute, and the name in it of the model that was given, if any
    const char *scratch;        // private; holds the bundled files, and exports on their way to the page
    char token[33];
    int port;
    Grower bench, gallery;
    pthread_mutex_t disk;
} Workbench;

typedef void Responder(Workbench *workbench, Exchange *exchange);

// exchange.c

// Decodes a form in place.
void form_read(Exchange *exchange, char *body, size_t (*unescape)(char *));
// Null if it is absent.
const FormField *form_field(const Exchange *exchange, const char *name);
// Empty if it is absent.
const char *form_value(const Exchange *exchange, const char *name);
int64_t form_number(const Exchange *exchange, const char *name);

// These write the comma where one is due. `name` is null within an array.
void json_name(Text *json, const char *name);
void json_open(Text *json, const char *name, char bracket);
void json_string(Text *json, const char *name, const char *value);
void json_integer(Text *json, const char *name, int64_t value);
void json_place(Text *json, const char *name, XylemPlace place);

// server.c

// Listens on the loopback address at workbench->port, or if that is 0 at a free one. Null if it cannot.
struct MHD_Daemon *server_start(Workbench *workbench);
void server_stop(struct MHD_Daemon *daemon);

// folder.c

// The path of a model in the folder or, after an @, of a bundled one. Null after a refusal.
const char *model_path(const Workbench *workbench, Exchange *exchange);
bool scratch_make(Workbench *workbench, Text *error);
void scratch_remove(const Workbench *workbench);
Responder handle_start, handle_read, handle_save;

// grower.c

// Cancels what is running or waiting, and gives the epoch of a request that comes after them.
uint64_t grower_interrupt(Grower *grower);
uint64_t grower_epoch(Grower *grower);
// From one call to the other, an interruption cancels the plant's simulation.
void grower_watch(Grower *grower, Plant *plant);
void grower_unwatch(Grower *grower, Plant *plant);
void plant_free(Plant *plant);
Responder handle_grow, handle_picture, handle_page;

// page.c

// Call it after init() and each step, and once more with `is_last`.
bool page_add(GrowthPage *page, XylemSimulation *simulation, bool is_last);
void page_html(const GrowthPage *page, const char *model, Text *html);
void page_free(GrowthPage *page);

// describe.c

void describe_model(Text *json, const XylemModel *model);
void describe_sources(Text *json, XylemModel *model);
void describe_parameter(Text *json, XylemSimulation *simulation, const XylemParameter *parameter,
                        const char *refusal);
void describe_output(Text *json, Plant *plant);
void describe_plant(Text *json, Plant *plant);
// Keeps what describe_plant compares the next step with.
void remember_plant(Plant *plant);

// questions.c

// Adds the camera and the colouring that the form asks for.
XylemExport export_asked(const Exchange *exchange, XylemExport options);
Responder handle_node, handle_query, handle_export, handle_table;
