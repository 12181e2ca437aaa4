// Any bytes as a container file, whose records are printed, copied, ordered and resolved.

#include "avro/container/block_reader.hpp"
#include "base/memory_pool.hpp"
#include "millrace/avro/as_key.hpp"

namespace {

using namespace mr::avro;

struct Wanted {
  std::optional<std::string> name;
  std::optional<std::vector<Wanted>> children;
  std::optional<double> id;
};

void read_blocks(std::string bytes) {
  detail::BlockReader file(std::make_unique<mr::detail::MemoryStream>(std::move(bytes)), "",
                           1 << 16);
  const Schema& schema = file.header().schema;
  const Resolver same(schema, schema);
  const Resolver other(schema, schema_of<Wanted>());
  mr::detail::MemoryPool pool(0);
  for (mr::detail::Buffer buffer; auto block = file.next(buffer, pool);) {
    if (block->count > 1000) continue;  // Records that take no bytes would only be slow.
    detail::BlockCursor<Datum> generic;
    detail::BlockCursor<Wanted> typed;
    generic.start(*block, same);
    typed.start(*block, other);
    const bool resolves = other.problems().empty();
    while (const Datum* record = generic.next()) {
      if (resolves) typed.next();
      if (record->to_json().size() < 10'000) std::ignore = Value(*record);
      if (!detail::has_exact_order(*schema)) detail::ordered_bytes(*record);
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    read_blocks({data, size});
  } catch (const mr::Error&) {
    return 0;
  }
  return 0;
}
