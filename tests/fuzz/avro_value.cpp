// Any bytes as one value, in the binary and the JSON encoding. All readers must agree on them.

#include <cstdlib>

#include "millrace/avro/as_key.hpp"

namespace {

using namespace mr::avro;

enum class Kind : std::uint8_t { one, two };

struct Part {
  std::variant<mr::None, bool, float, Bytes, Fixed<2>, Kind> leaf;
  mr::Descending<std::vector<std::int64_t>> numbers;
  std::vector<Part> parts;
  NullLast<Box<Part>> next;
  std::map<std::string, int> table;
};

void read_value(std::string_view bytes) {
  const Datum datum(schema_of<Part>(), bytes);
  std::optional<Part> part;
  try {
    part = decode<Part>(bytes);
  } catch (const BadData&) {
    std::ignore = datum.to_json();
    std::abort();
  }
  const std::string json = datum.to_json();
  if (Datum(schema_of<Part>(), from_json(schema_of<Part>(), json)).to_json() != json) std::abort();
  detail::ordered_bytes(datum);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view input(data, size);
  try {
    input.starts_with('{') ? read_value(from_json(schema_of<Part>(), input)) : read_value(input);
  } catch (const mr::Error&) {
    return 0;
  }
  return 0;
}
