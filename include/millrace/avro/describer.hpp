#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "millrace/avro/schema.hpp"

namespace millrace::avro::detail {

/// Writes the JSON of a derived schema, in which each named type is defined once.
class Describer {
 public:
  struct FieldText {
    std::string name;
    std::string type;
    bool defaults_to_null = false;
    bool descending = false;
  };

  /// Null, unless the C++ type has been named before.
  [[nodiscard]] const std::string* reference(std::string_view signature) const;

  /// Must come before the types of the record's fields are described, as they may refer to it.
  void begin_record(std::string_view signature);
  [[nodiscard]] std::string record(std::string_view signature,
                                   const std::vector<FieldText>& fields) const;

  std::string enumeration(std::string_view signature, const std::vector<std::string>& symbols);
  /// `more` is further JSON members, each after a comma.
  std::string fixed(const std::string& name, std::size_t size, std::string_view more = {});

  static std::string primitive(Type type, Logical logical = Logical::none,
                               std::string_view more = {});
  static std::string container(Type type, const std::string& item);
  static std::string union_of(const std::vector<std::string>& branches);
  static std::string decimal_members(int precision, int scale);

 private:
  std::string name_for(std::string_view signature);

  std::map<std::string, std::string, std::less<>> references_;
};

}  // namespace millrace::avro::detail
