#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "avro/schema/graph.hpp"

namespace millrace::avro::detail {

/// Parses the texts, unless a graph that was made from the same ones is still in use. Thread-safe.
std::shared_ptr<const Graph> shared_graph(std::span<const SchemaText> texts);

/// The node with an id, among the graphs in use. Its graph then stays for the life of the process,
/// since records in the shuffle name their schema by id alone. Thread-safe.
const Node& pin_node(std::uint64_t id);

}  // namespace millrace::avro::detail
