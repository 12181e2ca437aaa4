#pragma once

#include <simdjson.h>

#include <string>
#include <string_view>

namespace millrace::avro::detail {

/// Parses a document that a person may have written: it may have a byte order mark and comments.
/// Throws Error, which starts with `origin`.
simdjson::dom::element parse_commented_json(simdjson::dom::parser& parser, std::string_view text,
                                            std::string_view origin);

/// Without white space, and spelled as Java would.
std::string compact_json(simdjson::dom::element value);

}  // namespace millrace::avro::detail
