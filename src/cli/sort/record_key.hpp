#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "millrace/avro/datum.hpp"
#include "millrace/avro/schema.hpp"

namespace millrace::cli {

/// Makes from an Avro record the bytes that sort by some of its fields.
class RecordKey {
 public:
  /// `fields` is a comma list of names, or of dotted paths through records, each after a "-" if it
  /// is to descend. Without any, the order is the schema's. Throws UsageError for an unknown field.
  RecordKey(avro::Schema schema, std::string_view fields);

  /// The result lasts until this thread's next call.
  [[nodiscard]] std::string_view of(const avro::Datum& record) const;

 private:
  struct Part {
    std::vector<const avro::Node*> before;  ///< What lies between the record's start and the field.
    const avro::Node* type;
    avro::Order order;
  };

  avro::Schema schema_;
  std::vector<Part> parts_;
};

}  // namespace millrace::cli
