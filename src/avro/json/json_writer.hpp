#pragma once

#include "millrace/avro/binary.hpp"
#include "millrace/record/text_form.hpp"

namespace millrace::avro::detail {

/// Turns Avro's binary encoding into its JSON one, spelled as Java spells it.
class JsonWriter {
 public:
  explicit JsonWriter(ByteWriter& out) : out_(out), text_(out, "") {}

  void write(Reader& in, const Node& type);

 private:
  void write_container(Reader& in, const Node& type);
  void write_real(auto number);

  ByteWriter& out_;
  TextWriter text_;
};

}  // namespace millrace::avro::detail
