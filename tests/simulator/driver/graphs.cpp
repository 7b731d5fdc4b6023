// Graphs that are one chain of kernels.
#include <algorithm>

#include "modules.h"

namespace sim {
namespace {

struct GraphNode {
    uintptr_t handle;
    std::function<void()> work;
};

struct Graph {
    // An executable graph is updated by the nodes of the one that it was made from.
    uintptr_t origin = 0;
    std::vector<GraphNode> nodes{};
};

auto& graphs = *new Handles<Graph>{"graphs"};
auto& executables = *new Handles<Graph>{"executable_graphs"};
uintptr_t last_node = 0;

}  // namespace

#define ENTER_GRAPH(all, handle)   \
    ENTER_CONTEXT();               \
    auto graph = all.find(handle); \
    REQUIRE(graph, INVALID_VALUE)

SIM_API int cuGraphCreate(uintptr_t* handle, unsigned flags) {
    ENTER_CONTEXT();
    REQUIRE(flags == 0, INVALID_VALUE);
    *handle = graphs.add({});
    return SUCCESS;
}

SIM_API int cuGraphAddKernelNode_v2(uintptr_t* node, uintptr_t handle, const uintptr_t* before, size_t count, const KernelCall* call) {
    ENTER_GRAPH(graphs, handle);
    if (graph->nodes.empty() ? count != 0 : count != 1 || *before != graph->nodes.back().handle)
        die("only a graph that is one chain is simulated");
    std::function<void()> work;
    if (int error = prepare_launch(*call, work)) return error;
    graph->nodes.push_back({*node = ++last_node, work});
    return SUCCESS;
}

SIM_API int cuGraphInstantiateWithFlags(uintptr_t* executable, uintptr_t handle, unsigned long long) {
    ENTER_GRAPH(graphs, handle);
    *executable = executables.add({handle, graph->nodes});
    return SUCCESS;
}

SIM_API int cuGraphExecKernelNodeSetParams_v2(uintptr_t handle, uintptr_t node, const KernelCall* call) {
    ENTER_GRAPH(executables, handle);
    auto found = std::ranges::find(graph->nodes, node, &GraphNode::handle);
    REQUIRE(found != graph->nodes.end() && graphs.find(graph->origin), INVALID_VALUE);
    return prepare_launch(*call, found->work);
}

SIM_API int cuGraphLaunch(uintptr_t handle, uintptr_t stream_handle) {
    ENTER_GRAPH(executables, handle);
    auto stream = find_stream(stream_handle);
    REQUIRE(stream, INVALID_HANDLE);
    for (const GraphNode& node : graph->nodes) stream->submit(node.work);
    count("kernels_queued", graph->nodes.size());
    return SUCCESS;
}

SIM_API int cuGraphExecDestroy(uintptr_t handle) {
    ENTER_GRAPH(executables, handle);
    executables.remove(handle);
    return SUCCESS;
}

SIM_API int cuGraphDestroy(uintptr_t handle) {
    ENTER_GRAPH(graphs, handle);
    graphs.remove(handle);
    return SUCCESS;
}

}  // namespace sim
