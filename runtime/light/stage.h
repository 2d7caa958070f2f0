// A scene made ready for rays. The picture and the light model both trace through it.
#pragma once

#include "light/surface.h"

enum { PACKET = 16, MAX_COPIES = 1000000 };

// The rectangle of an endless stand, which repeats along x and y. A size of 0 means that nothing repeats.
typedef struct {
    double low[2], size[2];
} Tile;

static inline bool is_endless(const Tile *tile) { return tile->size[0] > 0 && tile->size[1] > 0; }

typedef enum { CLONES_NONE, CLONES_ONE_QUADRANT, CLONES_FOUR_QUADRANTS } Cloning;

typedef struct {
    uint16_t hidden_layers; // a bit for each
    Cloning cloning;
    Tile tile;
    double hairline; // see solid.h
    int threads;     // for building; 0 is one for each processor
} StageOptions;

typedef struct Stage Stage;

// The scene must outlive the stage. Fails beyond MAX_COPIES of clones and tiles.
Stage *stage_new(const Scene *scene, const StageOptions *options);
void stage_free(Stage *stage);

bool is_on_stage(const Shape *shape, const StageOptions *options);

// Around all shapes but planes, with their clones.
Box stage_box(const Stage *stage);

// How many times the shape's cloner shows it.
double stage_copies(const Stage *stage, const Shape *shape);

// The first hit of each of up to PACKET rays. More than one should run close together.
// A ray that is given up, after crossing very many tiles, has no shape and a finite distance.
void stage_trace(const Stage *stage, const Ray *rays, int count, Hit *hits);

// Whether each of up to PACKET rays hits anything.
void stage_blocks(const Stage *stage, const Ray *rays, int count, bool *blocked);

// Visits each sphere that the ray enters, on a stage that has nothing but spheres.
void stage_cross(const Stage *stage, const Ray *ray, void (*visit)(void *context, const Shape *sphere),
                 void *context);
