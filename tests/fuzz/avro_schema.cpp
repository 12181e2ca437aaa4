// Any text as a schema, or as two with a zero byte between them.

#include <cstdlib>

#include "avro/codegen/cpp_header.hpp"
#include "millrace/avro.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using mr::avro::Schema;
  const std::string_view input(data, size);
  const std::string_view first = input.substr(0, input.find('\0'));
  try {
    const Schema schema = Schema::parse_leniently(first);
    const mr::avro::Resolver itself(schema, schema);
    if (!itself.is_identity()) std::abort();
    std::ignore = schema.fingerprint();
    std::ignore = Schema::parse_leniently(schema.to_json());
    mr::avro::detail::cpp_headers({&schema, 1});
    std::ignore =
        mr::avro::Resolver(schema, Schema::parse(input.substr(std::min(first.size() + 1, size))))
            .problems();
  } catch (const mr::Error&) {
    return 0;
  }
  return 0;
}
