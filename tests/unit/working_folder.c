// A run with a working folder of its own, as in a sweep. Runs in an empty folder.
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/decode.h"
#include "base/outfile.h"
#include "check.h"
#include "xylem.h"

static const char MODEL[] =
    "String line(String path) { return new BufferedReader(new FileReader(path)).readLine(); }\n"
    "public void look() { line(\"weather.txt\"); }\n"
    "public void copy() { new FileWriter(\"output/copy.txt\").append(line(\"weather.txt\")).close(); }\n"
    "public void stray() { new FileWriter(\"../../weather.txt\"); }\n";

static XylemStatus run(XylemModel *model, const char *plan) {
    XylemOptions options = xylem_default_options();
    options.working_folder = "runs/1";
    XylemSimulation *simulation = xylem_new(model, &options);
    XylemStatus status = xylem_run(simulation, plan);
    xylem_free(simulation);
    return status;
}

int main(void) {
    Text text = {0};
    CHECK(write_file("weather.txt", "rain", 4, &text) && mkdir("output", 0777) == 0);
    XylemModel *model = xylem_load_text("Model.rgg", MODEL, strlen(MODEL));
    CHECK(xylem_is_valid(model));
    CHECK(run(model, "look:1") != XYLEM_FAILED && access("runs", F_OK) != 0);
    CHECK(run(model, "copy:1") != XYLEM_FAILED && access("output/copy.txt", F_OK) != 0);
    CHECK(read_file("runs/1/output/copy.txt", 100, &text, &text) && !strcmp(text_string(&text), "rain"));
    CHECK(run(model, "stray:1") == XYLEM_FAILED);
    xylem_unload(model);
    vec_free(&text);
}
