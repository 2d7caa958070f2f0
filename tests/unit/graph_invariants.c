// After any derivation the links, the extents, the counts and the side table agree with each other.
#include <string.h>

#include "api/handles.h"
#include "check.h"

// Each step draws which rules apply, so the graphs come to have cycles, shared nodes and loose parts.
static const char MODEL[] =
    "module A(int v); module B(int v) { Node friend; } module C extends A;\n"
    "static boolean may(float p) { return probability(count((* Node *)) < 150 ? p : 0); }\n"
    "protected void init() [ Axiom ==> A(0) for (1:12) ([B(0)]) [C A(1)] B(1) A(2); ]\n"
    "public void run() {\n"
    "  setDerivationMode(probability(0.6) ? EXCLUDE_DELETED_FLAG : irandom(0, 15));\n"
    "  if (probability(0.2)) removeInterpretiveNodes();\n"
    "  [ A(v), (may(0.2)) ==> B(v) [C] A(v + 1);\n"
    "    B(v), (may(0.1)) ==> [A(v)] B(v) C;\n"
    "    a:A, (may(0.05)) ==> a [B(0)] C;\n"
    "    b:B, (may(0.05)) ==> C [b] A(0);\n"
    "    b:B, (may(0.03)) ==> C -EDGE_1-> b;\n"
    "    a:A, (may(0.03)) ==> [a];\n"
    "    a:A b:B, (probability(0.1)) ==> b a;\n"
    "    A, (probability(0.1)) ==> ;\n"
    "    C (<){2} B, (probability(0.1)) ==> C;\n"
    "    A (* b:B *), (may(0.1)) ==> b C;\n"
    "    A < B < A, (probability(0.1)) ==> ;\n"
    "    B [A], (probability(0.1)) ==> C;\n"
    "    B, (probability(0.03)) ==> C cut;\n"
    "    a:A -- b:B, (probability(0.05)) ==>> a, b;\n"
    "    a:A, b:B, (probability(0.003)) ==>> a -(probability(0.5) ? EDGE_0 : branch)-> b;\n"
    "    a:A, b:B, (probability(0.002)) ==>> b a;\n"
    "    a:A, b:B, (probability(0.002)) ::> b.friend = a;\n"
    "    b:B, (probability(0.03)) ==>> c:C moveIncoming(b, c, -1) copyOutgoing(b, c, -1);\n"
    "    A(v), (probability(0.5)) ==> A(v + 1);\n"
    "    ==>> if (may(0.3)) (^ [A(0) B(0)]); ]\n"
    "}\n";

typedef VEC(Ref) Nodes;

static Nodes check_extents(Graph *graph, Map *listed) {
    Nodes nodes = {0};
    for (uint32_t id = 0; id < graph->extent_count; id++) {
        const Extent *extent = &graph->extents[id];
        CHECK(!extent->pending.count && !extent->buried && !extent->tail && !extent->draft);
        size_t before = nodes.count;
        uint32_t key = 0;
        vec_each (run, &extent->runs) {
            CHECK(run->start < run->end && run->key > key);
            key = run->key;
            for (Ref node = run->start; node < run->end; node += graph->program->classes.at[id]->size) {
                if (!node_is_live(graph, node)) continue;
                CHECK(node_class(graph, node)->id == id && !map_get(listed, node));
                map_put(listed, node, 1);
                vec_push(&nodes, node);
            }
        }
        CHECK(nodes.count - before == extent->live);
    }
    CHECK(nodes.count == graph->count);
    return nodes;
}

static void check_links(const Graph *graph, const Nodes *nodes, const Map *listed) {
    size_t parents = 0, children = 0;
    vec_each (node, nodes) {
        CHECK(node_state(graph, *node) == NODE_LIVE && !(links_of(graph, *node)->next & LINK_MARK));
        Ref parent = node_parent(graph, *node);
        CHECK(parent ? map_get(listed, parent) : !node_sibling(graph, *node));
        parents += parent != 0;
        size_t depth = 0;
        for (; parent; parent = node_parent(graph, parent)) CHECK(++depth < nodes->count);
        each_child (child, graph, *node)
            CHECK(map_get(listed, child) && node_parent(graph, child) == *node && ++children < nodes->count);
    }
    CHECK(parents == children && !node_parent(graph, graph->root));
}

// Returns the number of records.
static size_t check_side_table(const Graph *graph, const Nodes *nodes, const Map *listed) {
    size_t ends[2] = {0}, shared = 0;
    vec_each (node, nodes) {
        for (int end = 0; node_has_side(graph, *node) && end < 2; end++) {
            const SideLists *lists = &graph->side_lists.at[*side_number(graph, *node)];
            CHECK(lists->first[0] || lists->first[1]);
            uint32_t previous = 0;
            for (uint32_t at = lists->first[end]; at;
                 previous = at, at = graph->side_edges.at[at].next[end]) {
                const SideEdge *edge = &graph->side_edges.at[at];
                CHECK(edge->bits && edge->ends[end] == *node && edge->previous[end] == previous);
                CHECK(edge->ends[!end] != *node && map_get(listed, edge->ends[!end]));
                // A second record of the same pair would be missed by the search.
                CHECK((graph_edge(graph, edge->ends[0], edge->ends[1]) & edge->bits) == edge->bits);
                ends[end]++;
                shared += !end && edge->bits & EDGE_TREE;
            }
            CHECK(previous == lists->last[end]);
        }
    }
    CHECK(ends[0] == ends[1] && shared == graph->shared);
    return ends[0];
}

static void reach_node(const Graph *graph, Ref node, Map *reached, Nodes *queue) {
    if (!node || !node_is_live(graph, node) || map_get(reached, node)) return;
    map_put(reached, node, 1);
    vec_push(queue, node);
}

static void check_all_is_reached(const Vm *vm) {
    const Graph *graph = &vm->graph;
    Map reached = {0};
    Nodes queue = {0};
    reach_node(graph, graph->root, &reached, &queue);
    for (size_t i = 0; i < queue.count; i++) {
        Ref node = queue.at[i];
        EdgeCursor cursor = 0;
        for (Ref other; (other = graph_neighbour(graph, node, EDGE_ANY, EITHER_WAY, &cursor));)
            reach_node(graph, other, &reached, &queue);
        const FieldInfo *friend = class_field(node_class(graph, node), "friend");
        if (friend) reach_node(graph, vm_load(vm, node, friend->offset, KIND_REF).r, &reached, &queue);
    }
    CHECK(queue.count == graph->count);
    map_free(&reached);
    vec_free(&queue);
}

// The turtle follows inline links alone, so they must reach all that successor and branch edges reach.
static void check_tree_is_inline(const Graph *graph) {
    Map inline_nodes = {0};
    for (Ref node = graph->root; node; node = graph_descend(graph, graph->root, node))
        map_put(&inline_nodes, node, 1);
    vec_each (edge, &graph->side_edges)
        CHECK(!(edge->bits & EDGE_TREE) || !map_get(&inline_nodes, edge->ends[0]) ||
              map_get(&inline_nodes, edge->ends[1]));
    map_free(&inline_nodes);
}

static XylemStatus check_graph(void *side_edges, XylemSimulation *simulation, int64_t step, int64_t planned) {
    (void)step, (void)planned;
    Graph *graph = &simulation->vm.graph;
    Map listed = {0};
    Nodes nodes = check_extents(graph, &listed);
    check_links(graph, &nodes, &listed);
    *(size_t *)side_edges += check_side_table(graph, &nodes, &listed);
    check_all_is_reached(&simulation->vm);
    check_tree_is_inline(graph);
    CHECK(!graph->orphans.count && !graph->growing.count);
    map_free(&listed);
    vec_free(&nodes);
    return XYLEM_OK;
}

int main(int count, char **words) {
    XylemModel *model = xylem_load_text("Random.rgg", MODEL, strlen(MODEL));
    fputs(xylem_messages(model), stderr);
    CHECK(xylem_is_valid(model));
    size_t side_edges = 0;
    XylemOptions options = xylem_default_options();
    options.context = &side_edges;
    options.after_step = check_graph;
    for (options.seed = count > 1 ? strtol(words[1], NULL, 10) : 100; options.seed; options.seed--) {
        options.is_plain = options.seed % 4 == 0;
        XylemSimulation *simulation = xylem_new(model, &options);
        XylemStatus status = xylem_run(simulation, "15");
        if (status) fputs(xylem_error(simulation), stderr);
        CHECK(status == XYLEM_OK);
        xylem_free(simulation);
    }
    CHECK(side_edges > 1000);
    xylem_unload(model);
    return 0;
}
