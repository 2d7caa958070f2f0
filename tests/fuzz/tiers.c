// A well-typed model must do the same however it is run.
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

enum { PATIENCE = 400 }; // milliseconds

static bool run_model(const Text *source, const char *native, bool is_plain, Text *record) {
    setenv("XYLEM_NATIVE", native, true);
    XylemModel *model = xylem_load_text("Model.rgg", source->at, source->count);
    if (!xylem_is_valid(model)) {
        save_input("Model.rgg", source->at, source->count);
        report_finding("a well-typed model is refused", xylem_messages(model));
    }
    bool is_whole = try_model(model, (Trial){NULL, "out.jsonl", PATIENCE, is_plain}, record);
    text_string(record);
    return is_whole;
}

static void compare(const char *bytes, size_t size, const char *native, bool is_plain) {
    Text source = {0}, usual = {0}, other = {0};
    generate_model(bytes, size, &source);
    if (run_model(&source, "never", false, &usual) && run_model(&source, native, is_plain, &other) &&
        (usual.count != other.count || memcmp(usual.at, other.at, usual.count) != 0)) {
        save_input("Model.rgg", source.at, source.count);
        save_input("usual.out", usual.at, usual.count);
        save_input("other.out", other.at, other.count);
        report_finding("two ways to run a model disagree", "The scratch folder has it, and both outputs.");
    }
    vec_free(&source);
    vec_free(&usual);
    vec_free(&other);
}

void fuzz_model(const char *bytes, size_t size) { compare(bytes, size, "never", true); }
void fuzz_native(const char *bytes, size_t size) { compare(bytes, size, "always", false); }
