// A target for each parser. What is accepted is also run and exported.
#include <string.h>
#include <sys/stat.h>

#include "fuzz.h"

enum { MOMENT = 60 }; // milliseconds

// The input's length chooses the format. Pictures would take most of the time.
static void try_briefly(XylemModel *model, const char *plan, size_t size) {
    static const char *const outputs[] = {"out.txt", "out.jsonl", "out.csv", "out.dot", "out.dtd", "out.mtg",
                                          "out.svg", "out.glb",   "out.obj", "out.ply", "out.stl"};
    Text record = {0};
    try_model(model, (Trial){plan, outputs[size % COUNT_OF(outputs)], MOMENT}, &record);
    vec_free(&record);
}

void fuzz_xl(const char *bytes, size_t size) {
    try_briefly(xylem_load_text("Model.rgg", bytes, size), NULL, size);
}

void fuzz_lsys(const char *bytes, size_t size) {
    try_briefly(xylem_load_text("plant.lsys", bytes, size), "2", size);
}

void fuzz_assignment(const char *bytes, size_t size) {
    try_briefly(xylem_load_text("plant.txt", bytes, size), "2", size);
}

void fuzz_archive(const char *bytes, size_t size) {
    try_briefly(xylem_load_text("plant.gsz", bytes, size), NULL, size);
}

static void try_plant(const char *path, const char *bytes, size_t size) {
    save_input(path, bytes, size);
    try_briefly(xylem_load(path), "0", size);
}

void fuzz_dtd(const char *bytes, size_t size) { try_plant("plant.dtd", bytes, size); }
void fuzz_mtg(const char *bytes, size_t size) { try_plant("plant.mtg", bytes, size); }

static void try_data(const char *reader, const char *bytes, size_t size) {
    save_input("data", bytes, size);
    XylemModel *model = xylem_load_text("Model.rgg", reader, strlen(reader));
    if (!xylem_is_valid(model)) report_finding("the reading model is refused", xylem_messages(model));
    try_briefly(model, "0", size);
}

void fuzz_grid(const char *bytes, size_t size) {
    try_data("protected void init() {"
             "    Terrain t = new Terrain(\"data\");"
             "    t.setWalls(1);"
             "    println(t.height(1, 1) + t.slope(t.getWidth(), -1) + t.scatter(t.getWidth() / 3).length);"
             "    [ Axiom ==> t; ]"
             "}",
             bytes, size);
}

void fuzz_table(const char *bytes, size_t size) {
    try_data(
        "protected void init() {"
        "    CsvTable t = new CsvTable(\"data\");"
        "    for (int c = 0; c < t.getColumnCount(); c++)"
        "        for (int r = 0; r < t.getRowCount(); r++)"
        "            try { println(t.getString(r, t.getColumnKey(c)) + t.getDouble(r, t.getColumnKey(c))); }"
        "            catch (IllegalArgumentException e) { println(e.getMessage()); }"
        "}",
        bytes, size);
}

// The input is the project's files in this order, with a form feed between them.
void fuzz_project(const char *bytes, size_t size) {
    static const char *const paths[] = {"project.gs", "graph.xml", "Model.rgg", "META-INF/MANIFEST.MF",
                                        "data"};
    mkdir("META-INF", 0700);
    const char *at = bytes, *end = bytes + size;
    for (size_t i = 0; i < COUNT_OF(paths) && at < end; i++) {
        const char *feed = memchr(at, '\f', (size_t)(end - at));
        save_input(paths[i], at, (size_t)((feed ? feed : end) - at));
        at = feed ? feed + 1 : end;
    }
    try_briefly(xylem_load("project.gs"), NULL, size);
}
