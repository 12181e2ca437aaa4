#pragma once

#include "avro/schema/graph.hpp"

namespace millrace::avro::detail {

/// Once every name is defined: checks what the syntax alone cannot show, and works out each node's
/// logical type, emptiness and defaults. Throws Error, or notes a flaw in the graph.
void complete_graph(Graph& graph);

}  // namespace millrace::avro::detail
