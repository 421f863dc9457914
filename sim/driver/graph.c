/* Building graphs, and running their nodes one at a time. */
#include "sim/driver/graph.h"

#include <stdlib.h>

/* Bounds the recursion through child graphs. */
enum { DEEPEST_NESTING = 256 };

CUresult list_append(NodeList *list, CUgraphNode node) {
    if (!list->count || is_power_of_two(list->count)) {
        size_t capacity = list->count ? 2 * list->count : 1;
        Node **items = (Node **)realloc((void *)list->items, capacity * sizeof *items);
        REQUIRE(items, OUT_OF_MEMORY);
        list->items = items;
    }
    list->items[list->count++] = node;
    return CUDA_SUCCESS;
}

bool list_has(NodeList list, CUgraphNode node) {
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == node)
            return true;
    return false;
}

void list_clear(NodeList *list) {
    free((void *)list->items);
    *list = (NodeList){0};
}

static void release_node(void *object) {
    Node *node = object;
    free((void *)node->work.arguments);
    list_clear(&node->successors);
}

static void release_graph(void *object) {
    Graph *graph = object;
    list_clear(&graph->nodes);
    list_clear(&graph->order);
}

Graph *graph_create(ObjectKind kind, void *parent) {
    static uint64_t last_id;
    Graph *graph = object_create(kind, sizeof(Graph), parent, release_graph);
    if (graph)
        graph->id = ++last_id;
    return graph;
}

static bool is_in(const Graph *graph, const Node *node) {
    return object_find(OBJECT_NODE, node) && node->object.parent == &graph->object;
}

static CUresult add_edge(Node *from, Node *to) {
    TRY(list_append(&from->successors, to));
    to->predecessor_count++;
    return CUDA_SUCCESS;
}

/* Refuses a graph with a cycle. */
static CUresult sort(Graph *graph) {
    size_t *finished = calloc(graph->nodes.count + 1, sizeof *finished);
    REQUIRE(finished, OUT_OF_MEMORY);
    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0; i < graph->nodes.count && !result; i++)
        if (!graph->nodes.items[i]->predecessor_count)
            result = list_append(&graph->order, graph->nodes.items[i]);
    for (size_t i = 0; i < graph->order.count && !result; i++) {
        NodeList next = graph->order.items[i]->successors;
        for (size_t j = 0; j < next.count && !result; j++)
            if (++finished[next.items[j]->index] == next.items[j]->predecessor_count)
                result = list_append(&graph->order, next.items[j]);
    }
    free(finished);
    return result || graph->order.count == graph->nodes.count ? result : CUDA_ERROR_INVALID_VALUE;
}

static CUresult run_graph(Context *context, const void *arguments) {
    const Graph *graph = *(const Graph *const *)arguments;
    for (size_t i = 0; i < graph->order.count && !context->fault; i++) {
        const Work *work = &graph->order.items[i]->work;
        if (work->run)
            TRY(work->run(context, work->arguments));
    }
    return CUDA_SUCCESS;
}

static Work graph_work(Graph *const *graph) {
    return (Work){CU_GRAPH_NODE_TYPE_GRAPH, run_graph, (const void *)graph, sizeof *graph};
}

static CUresult copy_graph(Graph **copy, const Graph *graph, ObjectKind kind, void *parent);

static CUresult set_work(Node *node, Work work) {
    Graph *child = NULL;
    if (work.type == CU_GRAPH_NODE_TYPE_GRAPH) {
        unsigned depth = 1;
        for (const Object *outer = node->object.parent; outer; outer = outer->parent)
            depth += outer->kind == OBJECT_NODE;
        REQUIRE(depth < DEEPEST_NESTING, NOT_SUPPORTED);
        object_destroy_children(node);
        node->work.run = NULL;
        TRY(copy_graph(&child, *(Graph *const *)work.arguments, OBJECT_EXECUTABLE, node));
        work = graph_work(&child);
    }
    void *arguments = malloc(work.size + 1);
    REQUIRE(arguments, OUT_OF_MEMORY);
    if (work.size)
        memcpy(arguments, work.arguments, work.size);
    free((void *)node->work.arguments);
    node->work = work;
    node->work.arguments = arguments;
    return CUDA_SUCCESS;
}

static CUresult append_node(Node **node, Graph *graph, Work work) {
    *node = object_create(OBJECT_NODE, sizeof(Node), graph, release_node);
    REQUIRE(*node, OUT_OF_MEMORY);
    (*node)->index = graph->nodes.count;
    CUresult result = set_work(*node, work);
    if (!result)
        result = list_append(&graph->nodes, *node);
    if (result)
        object_destroy(*node);
    return result;
}

static CUresult copy_nodes(Graph *copy, const Graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        TRY(append_node(&(Node *){NULL}, copy, graph->nodes.items[i]->work));
    for (size_t i = 0; i < graph->nodes.count; i++) {
        NodeList next = graph->nodes.items[i]->successors;
        for (size_t j = 0; j < next.count; j++)
            TRY(add_edge(copy->nodes.items[i], copy->nodes.items[next.items[j]->index]));
    }
    if (copy->object.kind != OBJECT_EXECUTABLE)
        return CUDA_SUCCESS;
    copy->id = graph->id;
    return sort(copy);
}

static CUresult copy_graph(Graph **copy, const Graph *graph, ObjectKind kind, void *parent) {
    REQUIRE(copy, INVALID_VALUE);
    Graph *made = graph_create(kind, parent);
    REQUIRE(made, OUT_OF_MEMORY);
    CUresult result = copy_nodes(made, graph);
    if (result)
        object_destroy(made);
    else
        *copy = made;
    return result;
}

#define ENTER_GRAPH(graph)                                                                         \
    ENTER();                                                                                       \
    REQUIRE(object_find(OBJECT_GRAPH, graph), INVALID_VALUE)

CUresult add_node(NEW_NODE_PARAMETERS, Work work) {
    REQUIRE(node && object_find(OBJECT_GRAPH, graph) && (after || !count), INVALID_VALUE);
    for (size_t i = 0; i < count; i++)
        REQUIRE(is_in(graph, after[i]) && !list_has((NodeList){(Node **)after, i}, after[i]),
                INVALID_VALUE);
    Node *added; /* `node` may point into `after` */
    TRY(append_node(&added, graph, work));
    for (size_t i = 0; i < count; i++)
        TRY(add_edge(after[i], added));
    return GIVE(node, added);
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    ENTER();
    REQUIRE(graph && !flags, INVALID_VALUE);
    *graph = graph_create(OBJECT_GRAPH, NULL);
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph graph) {
    ENTER_GRAPH(graph);
    return copy_graph(clone, graph, OBJECT_GRAPH, NULL);
}

CUresult cuGraphDestroy(CUgraph graph) {
    ENTER_GRAPH(graph);
    REQUIRE(!graph->capturer, ILLEGAL_STATE);
    object_destroy(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddEmptyNode(NEW_NODE_PARAMETERS) {
    ENTER();
    return add_node(NEW_NODE, (Work){.type = CU_GRAPH_NODE_TYPE_EMPTY});
}

CUresult cuGraphAddChildGraphNode(NEW_NODE_PARAMETERS, CUgraph child) {
    ENTER_GRAPH(child);
    return add_node(NEW_NODE, graph_work(&child));
}

CUresult cuGraphAddKernelNode_v2(NEW_NODE_PARAMETERS, const CUDA_KERNEL_NODE_PARAMS *launch) {
    ENTER();
    Work work;
    TRY(kernel_node_work(launch, &work));
    return add_node(NEW_NODE, work);
}

/* An edge's data only lets its ends overlap, which they never do here. */
CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *edges, size_t count) {
    (void)edges;
    ENTER_GRAPH(graph);
    for (size_t i = 0; i < count; i++)
        REQUIRE(from && to && is_in(graph, from[i]) && is_in(graph, to[i]), INVALID_VALUE);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(!list_has(from[i]->successors, to[i]), INVALID_VALUE);
        TRY(add_edge(from[i], to[i]));
    }
    return CUDA_SUCCESS;
}

/* Ends a list that has room for `*count` nodes, if it is there at all, of which `found` exist. */
static void finish_list(CUgraphNode *nodes, size_t *count, size_t found) {
    for (size_t i = found; nodes && i < *count; i++)
        nodes[i] = NULL;
    if (!nodes || found < *count)
        *count = found;
}

static CUresult give_nodes(CUgraph graph, CUgraphNode *nodes, size_t *count, bool roots_only) {
    ENTER_GRAPH(graph);
    REQUIRE(count, INVALID_VALUE);
    size_t found = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (roots_only && graph->nodes.items[i]->predecessor_count)
            continue;
        if (nodes && found < *count)
            nodes[found] = graph->nodes.items[i];
        found++;
    }
    finish_list(nodes, count, found);
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
    return give_nodes(graph, nodes, count, false);
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
    return give_nodes(graph, nodes, count, true);
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                            CUgraphEdgeData *edges, size_t *count) {
    ENTER_GRAPH(graph);
    REQUIRE(count && !from == !to && (from || !edges), INVALID_VALUE);
    if (edges)
        memset(edges, 0, *count * sizeof *edges);
    size_t found = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        for (size_t j = 0; j < node->successors.count; j++, found++) {
            if (from && found < *count) {
                from[found] = node;
                to[found] = node->successors.items[j];
            }
        }
    }
    if (to)
        finish_list(to, &(size_t){*count}, found);
    finish_list(from, count, found);
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) {
    ENTER();
    REQUIRE(object_find(OBJECT_NODE, node), INVALID_VALUE);
    return GIVE(type, node->work.type);
}

static CUresult set_launch(Node *node, const CUDA_KERNEL_NODE_PARAMS *launch) {
    REQUIRE(node->work.type == CU_GRAPH_NODE_TYPE_KERNEL, INVALID_VALUE);
    Work work;
    TRY(kernel_node_work(launch, &work));
    return set_work(node, work);
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch) {
    ENTER();
    REQUIRE(object_find(OBJECT_NODE, node), INVALID_VALUE);
    return set_launch(node, launch);
}

/* The flags concern priorities, memory nodes and launches from the device. */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *instance, CUgraph graph,
                                     unsigned long long flags) {
    (void)flags;
    ENTER_GRAPH(graph);
    return copy_graph((Graph **)instance, graph, OBJECT_EXECUTABLE, NULL);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec instance, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *launch) {
    ENTER();
    Graph *copy = object_find(OBJECT_EXECUTABLE, instance);
    REQUIRE(copy && object_find(OBJECT_NODE, node), INVALID_VALUE);
    const Graph *original = (const Graph *)node->object.parent;
    REQUIRE(original->id == copy->id && node->index < copy->nodes.count, INVALID_VALUE);
    return set_launch(copy->nodes.items[node->index], launch);
}

static CUgraphExecUpdateResult compare_nodes(const Node *old, const Node *new) {
    if (old->successors.count != new->successors.count)
        return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    for (size_t i = 0; i < old->successors.count; i++)
        if (old->successors.items[i]->index != new->successors.items[i]->index)
            return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    return old->work.type == new->work.type ? CU_GRAPH_EXEC_UPDATE_SUCCESS
                                            : CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec instance, CUgraph graph,
                              CUgraphExecUpdateResultInfo *outcome) {
    ENTER_GRAPH(graph);
    Graph *copy = object_find(OBJECT_EXECUTABLE, instance);
    REQUIRE(copy && outcome, INVALID_VALUE);
    *outcome = (CUgraphExecUpdateResultInfo){0};
    if (copy->nodes.count != graph->nodes.count)
        outcome->result = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    for (size_t i = 0; i < graph->nodes.count && !outcome->result; i++) {
        outcome->result = compare_nodes(copy->nodes.items[i], graph->nodes.items[i]);
        outcome->errorNode = outcome->result ? graph->nodes.items[i] : NULL;
    }
    REQUIRE(!outcome->result, GRAPH_EXEC_UPDATE_FAILURE);
    for (size_t i = 0; i < graph->nodes.count; i++)
        TRY(set_work(copy->nodes.items[i], graph->nodes.items[i]->work));
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec instance) {
    CUresult result = destroy_handle(OBJECT_EXECUTABLE, instance);
    return result == CUDA_ERROR_INVALID_HANDLE ? CUDA_ERROR_INVALID_VALUE : result;
}

CUresult cuGraphUpload(CUgraphExec instance, CUstream stream) {
    ENTER_STREAM(stream);
    return object_find(OBJECT_EXECUTABLE, instance) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream) {
    ENTER_STREAM(stream);
    Graph *graph = object_find(OBJECT_EXECUTABLE, instance);
    REQUIRE(graph, INVALID_VALUE);
    return submit(context, stream, graph_work(&graph));
}
