#include "turtle/nearby.h"

#include <stdlib.h>
#include <string.h>

#include "turtle/query.h"

// An index is built only once the same plant has been searched this often.
enum { PLAIN_SEARCHES = 3, LEAF_SIZE = 8 };

static const double MARGIN = 1e-6; // against rounding, as a share of the distances involved

typedef struct {
    double at[3];
    uint32_t rank; // in match order
} Point;

// Of a k-d tree in heap order, whose points are halved at each level.
typedef struct {
    double low[3], high[3];
    uint32_t first_rank;
} Cell;

typedef struct {
    Ref node;
    ExtentCursor after;
} Ranked;

typedef struct {
    uint32_t id, searches;
    bool at_end, is_usable;
    uint64_t version;
    VEC(Ranked) nodes;
    VEC(Point) points;
    VEC(Cell) cells;
} Index;

typedef struct {
    VEC(Index) indexes;
    VEC(uint32_t) found;
} Indexes;

typedef enum { SEARCH_NEW, SEARCH_GAVE_FIRST, SEARCH_LISTED, SEARCH_PLAIN } Phase;

// Copied in and out of its scratch array, which is not aligned for it.
typedef struct {
    ExtentCursor cursor;
    Region region;
    uint64_t version;
    Ref ranks; // a scratch array, in SEARCH_LISTED
    uint32_t given, phase;
} Search;

static void release_indexes(void *state) {
    Indexes *all = state;
    vec_each (index, &all->indexes) {
        vec_free(&index->nodes);
        vec_free(&index->points);
        vec_free(&index->cells);
    }
    vec_free(&all->indexes);
    vec_free(&all->found);
}

static const Part PART = {sizeof(Indexes), release_indexes};

// Moves the points with the smaller coordinates before `middle`.
static void partition(Point *points, ptrdiff_t count, ptrdiff_t middle, int axis) {
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = points[middle].at[axis];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (points[left].at[axis] < pivot) left++;
            while (points[right].at[axis] > pivot) right--;
            if (left > right) break;
            Point moved = points[left];
            points[left++] = points[right];
            points[right--] = moved;
        }
        if (right < middle) low = left;
        if (middle < left) high = right;
    }
}

static void build_cell(Index *index, size_t number, Point *points, size_t count) {
    Cell cell = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, UINT32_MAX};
    for (const Point *point = points; point < points + count; point++) {
        for (int k = 0; k < 3; k++) {
            cell.low[k] = point->at[k] < cell.low[k] ? point->at[k] : cell.low[k];
            cell.high[k] = point->at[k] > cell.high[k] ? point->at[k] : cell.high[k];
        }
        if (point->rank < cell.first_rank) cell.first_rank = point->rank;
    }
    while (index->cells.count <= number) vec_push(&index->cells, (Cell){0});
    index->cells.at[number] = cell;
    if (count <= LEAF_SIZE) return;
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (cell.high[k] - cell.low[k] > cell.high[axis] - cell.low[axis]) axis = k;
    partition(points, (ptrdiff_t)count, (ptrdiff_t)count / 2, axis);
    build_cell(index, 2 * number + 1, points, count / 2);
    build_cell(index, 2 * number + 2, points + count / 2, count - count / 2);
}

static bool build_index(Vm *vm, Index *index) {
    index->nodes.count = index->points.count = index->cells.count = 0;
    ExtentCursor cursor = {0};
    for (Ref node; (node = graph_next_node(&vm->graph, index->id, &cursor.span, &cursor.place));) {
        Sighting sighting;
        Vector *at = &sighting.end.origin;
        if (index->at_end ? !query_node(vm, node, &sighting) : !query_location(vm, node, at)) {
            // The plain search raises it again if it comes to that node.
            fault_free(&vm->fault);
            return false;
        }
        if (!isfinite(at->x + at->y + at->z) || !query_is_settled(vm)) return false;
        vec_push(&index->points, (Point){{at->x, at->y, at->z}, (uint32_t)index->nodes.count});
        vec_push(&index->nodes, (Ranked){node, cursor});
    }
    if (!index->points.count) return false;
    build_cell(index, 0, index->points.at, index->points.count);
    return true;
}

static Index *find_index(Indexes *all, uint32_t id, bool at_end) {
    vec_each (index, &all->indexes)
        if (index->id == id && index->at_end == at_end) return index;
    vec_push(&all->indexes, (Index){id, .at_end = at_end});
    return &vec_last(&all->indexes);
}

static bool prepare_index(Vm *vm, Index *index) {
    if (index->version != vm->graph.version) index->searches = index->is_usable = 0;
    index->version = vm->graph.version;
    if (!vm->host.is_plain && index->searches <= PLAIN_SEARCHES && index->searches++ == PLAIN_SEARCHES)
        index->is_usable = build_index(vm, index);
    return index->is_usable;
}

typedef struct {
    const Index *index;
    Region region;
    bool is_cone;
    double sine, reach_squared;
    Indexes *all; // to list all ranks in, or null to find just the first
    uint32_t first;
} Probe;

static bool may_touch(const Probe *probe, const double low[3], const double high[3]) {
    const Region *region = &probe->region;
    Vector a = vector_sub((Vector){low[0], low[1], low[2]}, region->centre),
           b = vector_sub((Vector){high[0], high[1], high[2]}, region->centre);
    if (!probe->is_cone) {
        Vector gap = {a.x > 0   ? a.x
                      : b.x < 0 ? b.x
                                : 0,
                      a.y > 0   ? a.y
                      : b.y < 0 ? b.y
                                : 0,
                      a.z > 0   ? a.z
                      : b.z < 0 ? b.z
                                : 0};
        return vector_dot(gap, gap) <= probe->reach_squared;
    }
    // The ball around the box against the cone's surface.
    Vector middle = {(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2}, half = vector_sub(b, middle);
    double squared = vector_dot(middle, middle), along = vector_dot(middle, region->axis),
           across = sqrt(fmax(squared - along * along, 0));
    return !(across * region->size - along * probe->sine >
             sqrt(vector_dot(half, half)) * (1 + MARGIN) + MARGIN * sqrt(squared));
}

static void probe_cell(Probe *probe, size_t number, const Point *points, size_t count) {
    const Cell *cell = &probe->index->cells.at[number];
    if (cell->first_rank >= probe->first || !may_touch(probe, cell->low, cell->high)) return;
    if (count > LEAF_SIZE) {
        size_t half = count / 2;
        bool left_first = probe->index->cells.at[2 * number + 1].first_rank == cell->first_rank;
        if (left_first) probe_cell(probe, 2 * number + 1, points, half);
        probe_cell(probe, 2 * number + 2, points + half, count - half);
        if (!left_first) probe_cell(probe, 2 * number + 1, points, half);
        return;
    }
    for (const Point *point = points; point < points + count; point++) {
        if (point->rank >= probe->first || !may_touch(probe, point->at, point->at)) continue;
        if (probe->all)
            vec_push(&probe->all->found, point->rank);
        else
            probe->first = point->rank;
    }
}

static uint32_t probe_index(const Index *index, Region region, Indexes *all) {
    double length = sqrt(vector_dot(region.axis, region.axis)), reach = region.size * (1 + MARGIN);
    Probe probe = {index,         region, length != 0, sqrt(fmax(1 - region.size * region.size, 0)),
                   reach * reach, all,    UINT32_MAX};
    if (probe.is_cone)
        probe.region.axis = (Vector){region.axis.x / length, region.axis.y / length, region.axis.z / length};
    probe_cell(&probe, 0, index->points.at, index->points.count);
    return probe.first;
}

static int ascending(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static Ref list_ranks(Vm *vm, Indexes *all, const Index *index, Region region) {
    all->found.count = 0;
    probe_index(index, region, all);
    qsort(all->found.at, all->found.count, sizeof(uint32_t), ascending);
    Ref ranks = heap_new_array(&vm->heap, vm->classes[CLASS_SCRATCH], (uint32_t)all->found.count);
    memcpy(ELEMENTS(vm, uint32_t, ranks), all->found.at, all->found.count * sizeof(uint32_t));
    return ranks;
}

static bool is_same(const Region *a, const Region *b) {
    Vector moved = vector_sub(a->centre, b->centre), turned = vector_sub(a->axis, b->axis);
    return a->size == b->size && vector_dot(moved, moved) == 0 && vector_dot(turned, turned) == 0;
}

// Most searches stop at their first result, so the others are listed only when the second is asked for.
static Ref advance(Vm *vm, Search *search, uint32_t id, bool at_end, Region region) {
    Indexes *all = vm_part(vm, &PART);
    Index *index = find_index(all, id, at_end);
    if (search->phase == SEARCH_NEW) {
        *search = (Search){.region = region, .version = vm->graph.version};
        if (!prepare_index(vm, index) ||
            isnan(region.size + vector_length(region.centre) + vector_length(region.axis)))
            search->phase = SEARCH_PLAIN;
    }
    if (search->version != vm->graph.version || !is_same(&search->region, &region))
        search->phase = SEARCH_PLAIN;
    if (search->phase == SEARCH_PLAIN)
        return graph_next_node(&vm->graph, id, &search->cursor.span, &search->cursor.place);
    if (search->phase == SEARCH_GAVE_FIRST) search->ranks = list_ranks(vm, all, index, region);
    uint32_t rank = UINT32_MAX;
    if (search->phase == SEARCH_NEW)
        rank = probe_index(index, region, NULL);
    else if (++search->given < (uint32_t)length_of(vm, search->ranks))
        rank = ELEMENTS(vm, uint32_t, search->ranks)[search->given];
    if (rank == UINT32_MAX) return 0;
    search->phase = search->phase == SEARCH_NEW ? SEARCH_GAVE_FIRST : SEARCH_LISTED;
    search->cursor = index->nodes.at[rank].after;
    return index->nodes.at[rank].node;
}

Ref nearby_start(Vm *vm) { return heap_new_array(&vm->heap, vm->classes[CLASS_SCRATCH], sizeof(Search) / 4); }

Ref nearby_next(Vm *vm, Ref state, uint32_t id, bool at_end, Region region) {
    Search search;
    memcpy(&search, ELEMENTS(vm, char, state), sizeof search);
    Ref node = advance(vm, &search, id, at_end, region);
    memcpy(ELEMENTS(vm, char, state), &search, sizeof search);
    return node;
}
