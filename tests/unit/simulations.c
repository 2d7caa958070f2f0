// Simulations of one model on several threads, which compile expressions into it while others run.
#include <string.h>

#include "base/parallel.h"
#include "check.h"
#include "xylem.h"

enum { THREADS = 4, RUNS = 48 };

static const char MODEL[] =
    "const float size = 1;\n"
    "module Bud(int age);\n"
    "protected void init() [ Axiom ==> Bud(0); ]\n"
    "public void run() [ Bud(a) ==> F(size * random(1, 2)) [RU(30) Bud(a + 1)] Bud(a + 1); ]\n"
    "public void hang() { while (true) {} }\n";

typedef struct {
    XylemModel *model;
    double sums[RUNS];
    XylemSimulation *hanging;
} Study;

static void add_value(void *context, const XylemValue *value) { *(double *)context += value->number; }

static void add_array(void *context, const XylemArray *array) {
    for (size_t i = 0; !strcmp(array->name, "length") && i < array->shape[0]; i++)
        *(double *)context += ((const float *)array->data)[i];
    for (size_t i = 0; !strcmp(array->name, "png") && i < array->shape[0]; i++)
        *(double *)context += ((const uint8_t *)array->data)[i];
    *(double *)context += (double)array->shape[0];
}

static void simulate(void *context, size_t run, int worker) {
    (void)worker;
    Study *study = context;
    XylemOptions options = xylem_default_options();
    options.seed = (int64_t)run;
    XylemSimulation *simulation = xylem_new(study->model, &options);
    char text[64];
    snprintf(text, sizeof text, "%zu", run + 1);
    CHECK(!xylem_set(simulation, "size", text) && !xylem_run(simulation, "7"));
    double buds = 0, *sum = &study->sums[run];
    snprintf(text, sizeof text, "count((* Bud *)) + %zu", run);
    CHECK(!xylem_evaluate(simulation, text, add_value, &buds) && buds == 128 + (double)run);
    CHECK(!xylem_evaluate(simulation, "max(endlocation((* F *)).z)", add_value, sum));
    CHECK(!xylem_nodes(simulation, "F", add_array, sum) && !xylem_mesh(simulation, NULL, add_array, sum));
    if (run % 12 == 0)
        CHECK(!xylem_picture(simulation, &(XylemExport){.width = 24, .height = 24}, NULL, add_array, sum));
    xylem_free(simulation);
}

static void hang_or_cancel(void *context, size_t turn, int worker) {
    (void)worker;
    Study *study = context;
    if (turn)
        xylem_cancel(study->hanging);
    else
        CHECK(xylem_step(study->hanging, "hang") == XYLEM_CANCELLED);
}

int main(void) {
    Study together = {xylem_load_text("Tree.rgg", MODEL, strlen(MODEL))}, alone = together;
    CHECK(xylem_is_valid(together.model));
    parallel_for(THREADS, RUNS, simulate, &together);
    parallel_for(1, RUNS, simulate, &alone);
    for (int run = 0; run < RUNS; run++) CHECK(together.sums[run] == alone.sums[run] && alone.sums[run] > 0);
    together.hanging = xylem_new(together.model, NULL);
    parallel_for(2, 2, hang_or_cancel, &together);
    xylem_free(together.hanging);
    xylem_unload(together.model);
}
