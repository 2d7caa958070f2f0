#include "formats/export.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/guard.h"
#include "base/parallel.h"

enum { PIECE_WORK = 4096 };

// Leaves room below the largest float for planes and for differences of coordinates.
static const double FARTHEST = 1e36;

static int sign_of(float size) { return (size > 0) - (size < 0); }

size_t form_index(const Shape *shape) {
    if (!shape_is_placed(shape)) return FORM_NOTHING;
    if (shape->kind == SHAPE_MESH) return FIRST_MESH_FORM + (size_t)shape->detail;
    size_t index = shape->kind * 4 + (shape->flags & (SHAPE_BASE_OPEN | SHAPE_TOP_OPEN));
    for (int i = 0; i < 3; i++) index = index * 3 + 1 + sign_of(shape->size[i]);
    return 1 + index;
}

// In the plane's own units, enough to pass under the whole scene.
static double plane_reach(const Export *export, const Placement *at) {
    double away = 0, left = 0, up = 0;
    for (int i = 0; i < 3; i++) {
        away = hypot(away, (export->low[i] + export->high[i]) / 2 - at->origin[i]);
        left = hypot(left, at->left[i]), up = hypot(up, at->up[i]);
    }
    double reach = (away + (export->extent > 0 ? export->extent : 1)) / fmin(left, up);
    return reach > 1 / FARTHEST && reach * fmax(1, fmax(left, up)) < FARTHEST ? reach : 1;
}

void export_mesh(const Export *export, const Shape *shape, Mesh *mesh) {
    double reach = shape->kind == SHAPE_PLANE ? plane_reach(export, &shape->at) : 0;
    mesh_of_shape(export->scene, shape, export->sides, reach, mesh);
    if ((shape->kind != SHAPE_LINE && shape->kind != SHAPE_POINT) || !shape_is_placed(shape)) return;
    for (int i = 0; i < 3; i++) vec_push(&mesh->positions, 0);
    for (int i = 0; shape->kind == SHAPE_LINE && i < 3; i++) vec_push(&mesh->positions, shape->size[i]);
}

static void survey_forms(Export *export) {
    export->form_count = FIRST_MESH_FORM + export->scene->meshes.count;
    export->forms = allocate(export->form_count, sizeof(Form));
    Mesh mesh = {0};
    vec_each (shape, &export->scene->shapes) {
        Form *form = &export->forms[form_index(shape)];
        if (form->example) continue;
        export_mesh(export, shape, &mesh);
        *form = (Form){shape, mesh.positions.count / 3, mesh.triangles.count / 3};
    }
    mesh_free(&mesh);
}

static Tint mean_of_texture(const Texture *texture) {
    double sums[3] = {0}, weight = 0;
    size_t count = (size_t)texture->width * texture->height;
    for (const uint8_t *texel = texture->rgba; count--; texel += 4) {
        for (int i = 0; i < 3; i++) sums[i] += texel[i] * texel[3];
        weight += 255 * texel[3];
    }
    Tint mean = {.alpha = 1};
    for (int i = 0; weight > 0 && i < 3; i++) mean.rgb[i] = sums[i] / weight;
    return mean;
}

float material_opacity(const Material *material) {
    float opacity = material->texture ? 1 : within_unit(material->alpha);
    if (material->kind != MATERIAL_PHONG) return opacity;
    const float *passed = material->transparency.rgb;
    return fminf(opacity, within_unit(1 - (passed[0] + passed[1] + passed[2]) / 3));
}

Tint export_tint(const Export *export, const Material *material) {
    const float *rgb =
        material->texture ? export->texture_means[material->texture - 1].rgb : material->diffuse.rgb;
    return (Tint){{within_unit(rgb[0]), within_unit(rgb[1]), within_unit(rgb[2])},
                  material_opacity(material)};
}

Tint vertex_tint(const Mesh *mesh, size_t vertex, Tint material) {
    for (int i = 0; mesh->colors.count && i < 3; i++)
        material.rgb[i] = within_unit(mesh->colors.at[3 * vertex + i]);
    return material;
}

bool export_begin(Export *export, const Scene *scene, const ExportOptions *options, const char *path,
                  Text *error) {
    *export = (Export){scene, options->sides ? options->sides : DEFAULT_SIDES, options->threads};
    if (export->sides < MESH_FEWEST_SIDES || export->sides > MESH_MOST_SIDES)
        return refuse(error, "cannot write %s: a round shape takes %d to %d sides, not %d", path,
                      MESH_FEWEST_SIDES, MESH_MOST_SIDES, export->sides);
    scene_bounds(scene, export->low, export->high);
    for (int i = 0; i < 3; i++) {
        double farthest = fmax(-export->low[i], export->high[i]);
        if (farthest > FARTHEST)
            return refuse(error, "cannot write %s: the model reaches %g from the origin, and the limit is %g",
                          path, farthest, FARTHEST);
        export->extent = hypot(export->extent, export->high[i] - export->low[i]);
    }
    if (!outfile_open(&export->file, path, error)) return false;
    survey_forms(export);
    export->texture_means = allocate(scene->textures.count, sizeof(Tint));
    for (size_t i = 0; i < scene->textures.count; i++)
        export->texture_means[i] = mean_of_texture(&scene->textures.at[i]);
    return true;
}

bool export_end(Export *export, bool succeeded, Text *error) {
    free(export->forms);
    free(export->texture_means);
    if (succeeded) return outfile_commit(&export->file, error);
    outfile_discard(&export->file);
    return false;
}

void pieces_add(Pieces *pieces, uint64_t first_count, uint64_t second_count, uint64_t third_count) {
    uint64_t *total = pieces->total;
    if (!pieces->list.count || total[0] - vec_last(&pieces->list).before[0] >= PIECE_WORK) {
        size_t first = pieces->list.count ? vec_last(&pieces->list).end : 0;
        vec_push(&pieces->list, (Piece){first, first, {total[0], total[1], total[2]}});
    }
    vec_last(&pieces->list).end++;
    total[0] += first_count, total[1] += second_count, total[2] += third_count;
}

typedef struct {
    // Workers change these counts all the time, so each has cache lines of its own.
    Mesh mesh;
    Text out;
    size_t piece;
    struct Relay *relay;
    char apart[64];
} Worker;

// Workers take pieces in order, and each waits for its turn to write.
typedef struct Relay {
    OutFile *file;
    PieceWriter *writer;
    void *context;
    Worker *workers;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t turn;
    _Atomic bool stopped;
} Relay;

static void format_piece(void *context) {
    Worker *worker = context;
    worker->relay->writer(worker->relay->context, worker->piece, &worker->mesh, &worker->out);
}

static void drain_piece(void *context) {
    Worker *worker = context;
    outfile_drain(worker->relay->file, &worker->out);
}

// A failure waits until the turn is passed on, or the other workers would wait for ever.
static void relay_piece(void *context, size_t piece, int worker_index) {
    Relay *relay = context;
    Worker *worker = &relay->workers[worker_index];
    worker->relay = relay, worker->piece = piece;
    char failure[FAILURE_SIZE];
    bool sound = relay->stopped || guarded(format_piece, worker, failure);
    pthread_mutex_lock(&relay->lock);
    while (relay->turn != piece) pthread_cond_wait(&relay->turn_passed, &relay->lock);
    sound = sound && guarded(drain_piece, worker, failure);
    if (relay->file->failure) relay->stopped = true;
    relay->turn++;
    pthread_cond_broadcast(&relay->turn_passed);
    pthread_mutex_unlock(&relay->lock);
    if (!sound) fail("%s", failure);
}

void export_pieces(Export *export, size_t count, PieceWriter *writer, void *context) {
    int workers = worker_count(export->threads, count);
    Relay relay = {&export->file,
                   writer,
                   context,
                   allocate(workers, sizeof(Worker)),
                   PTHREAD_MUTEX_INITIALIZER,
                   PTHREAD_COND_INITIALIZER};
    parallel_for(workers, count, relay_piece, &relay);
    for (int i = 0; i < workers; i++) {
        mesh_free(&relay.workers[i].mesh);
        vec_free(&relay.workers[i].out);
    }
    free(relay.workers);
}
