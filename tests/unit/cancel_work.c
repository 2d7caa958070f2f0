// xylem_cancel ends a trace, an integration or a picture that would take hours.
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "xylem.h"

enum { HEAD_START = 200000 }; // microseconds

static void *cancel_soon(void *simulation) {
    usleep(HEAD_START);
    xylem_cancel(simulation);
    return NULL;
}

static void check_cancelled(const char *text, const char *picture) {
    XylemModel *model = xylem_load_text("Model.rgg", text, strlen(text));
    XylemSimulation *simulation = xylem_new(model, NULL);
    CHECK(simulation && xylem_start(simulation) == XYLEM_OK);
    pthread_t thread;
    pthread_create(&thread, NULL, cancel_soon, simulation);
    XylemExport large = {.width = 1000, .height = 8192, .samples = 1024};
    CHECK((picture ? xylem_export(simulation, picture, &large) : xylem_step(simulation, NULL)) ==
          XYLEM_CANCELLED);
    pthread_join(thread, NULL);
    xylem_free(simulation);
    xylem_unload(model);
}

int main(void) {
    check_cancelled("protected void init() [ Axiom ==> PointLight P(WHITE) Sphere(1); ]"
                    "public void run() { new LightModel(10000000000L, 20).compute(); }",
                    NULL);
    check_cancelled("protected void init() [ Axiom ==> Sphere(1); ] public void run() {}", "cancelled.png");
    CHECK(access("cancelled.png", F_OK));
    check_cancelled("double x; protected void getRate() { x :'= 1; }"
                    "public void run() { for (;;) integrate(9e6); }",
                    NULL);
}
