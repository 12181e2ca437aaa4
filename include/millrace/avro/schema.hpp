#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "millrace/base/byte_writer.hpp"
#include "millrace/base/error.hpp"

namespace millrace::avro {
namespace detail {

using namespace millrace::detail;
struct Graph;

}  // namespace detail

enum class Type : std::uint8_t {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  fixed,
  enumeration,
  record,
  array,
  map,
  union_of
};

/// As a schema spells it.
std::string_view type_name(Type type);

enum class Logical : std::uint8_t {
  none,
  decimal,
  big_decimal,
  uuid,
  duration,
  date,
  time_millis,
  time_micros,
  timestamp_millis,
  timestamp_micros,
  timestamp_nanos,
  local_timestamp_millis,
  local_timestamp_micros,
  local_timestamp_nanos
};

enum class Order : std::uint8_t { ascending, descending, ignore };

/// Attributes that Avro gives no meaning to, each with its value as JSON.
using Properties = std::vector<std::pair<std::string, std::string>>;

struct Node;

struct Field {
  std::string name;
  const Node* type = nullptr;
  Order order = Order::ascending;
  std::optional<std::string> doc;
  std::optional<std::string> default_json;
  std::optional<std::string> default_bytes;  ///< Encoded. Absent too if the default is not valid.
  std::vector<std::string> aliases;
  Properties properties;
  std::string quoted_name;  ///< As a JSON string.
};

/// One type within a schema. It lives as long as any Schema that reaches it.
struct Node {
  Type type = Type::null;
  Logical logical = Logical::none;  ///< none, too, if the logical type is unknown or not valid.
  bool is_error = false;            ///< A record that was declared as an error.
  /// If its values take no bytes, how many nulls and records one is made of. Otherwise 0.
  std::uint32_t empty_parts = 0;
  std::size_t size = 0;  ///< Of a fixed.

  /// The types of a record's fields, a union's branches, or the one type of an array or map.
  std::vector<const Node*> children;
  std::vector<Field> fields;
  std::vector<std::string> symbols;
  std::optional<std::size_t> default_symbol;
  int precision = 0;  ///< Of a decimal,
  int scale = 0;      ///< as is this.

  std::string name;  ///< The full name, or for a type without one, type_name().
  std::string quoted_name;
  std::vector<std::string> aliases;  ///< Full names.
  std::optional<std::string> doc;
  Properties properties;

  std::uint64_t id = 0;  ///< The same in every process that parses the same text.
  const detail::Graph* graph = nullptr;

  [[nodiscard]] bool is_named() const {
    return type == Type::record || type == Type::enumeration || type == Type::fixed;
  }
  [[nodiscard]] std::string_view short_name() const {
    return std::string_view(name).substr(name.rfind('.') + 1);
  }
  [[nodiscard]] std::string_view name_space() const {
    const std::size_t dot = name.rfind('.');
    return std::string_view(name).substr(0, dot == std::string::npos ? 0 : dot);
  }
  /// The index of a record's field.
  [[nodiscard]] std::optional<std::size_t> find_field(std::string_view field) const;
};

/// An immutable Avro schema; cheap to copy, and safe to share between threads.
class Schema {
 public:
  /// These throw Error, naming the place, for anything that the specification forbids.
  static Schema parse(std::string_view json);
  static Schema load(const std::string& path);
  /// Files that may use each other's named types.
  static std::vector<Schema> load_all(std::span<const std::string> paths);

  /// As for the header of a file, where bad names and defaults are put up with. Such a schema can
  /// be read with, but not written.
  static Schema parse_leniently(std::string_view json);

  /// The schema of a part of another.
  explicit Schema(const Node& node);

  const Node& operator*() const { return *root_; }
  const Node* operator->() const { return root_.get(); }

  /// As Java prints it.
  [[nodiscard]] std::string to_json() const;
  [[nodiscard]] std::string canonical_form() const;
  /// CRC-64-AVRO of the canonical form.
  [[nodiscard]] std::uint64_t fingerprint() const;

  /// Throws the Error that parse() would have thrown, if any.
  void require_valid() const;

  /// Equal but for docs and aliases.
  bool operator==(const Schema& other) const;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace millrace::avro
