#pragma once

// Single values to and from bytes. T is a generated class, a plain struct, or any other type that
// has an Avro form. Views in a result point into the bytes.

#include <optional>
#include <string>
#include <string_view>

#include "millrace/avro/composite_bindings.hpp"
#include "millrace/avro/datum.hpp"
#include "millrace/avro/resolver.hpp"
#include "millrace/avro/value.hpp"
#include "millrace/base/view_guard.hpp"

namespace millrace::avro {

/// A generated class's own schema, or the one derived from any other type.
template <class T>
const Schema& schema_of() {
  static const Schema kSchema = [] {
    detail::Describer describer;
    return Schema::parse(detail::Binding<T>::describe(describer));
  }();
  return kSchema;
}

template <class T>
std::string encode(const T& value) {
  static thread_local detail::StringWriter out;
  out.clear();
  detail::write(out, value);
  return out.str();
}

/// The bytes must be one value of T's own schema. Throws BadData.
template <class T>
T decode(std::string_view bytes) {
  detail::Reader in(bytes);
  T value{};
  detail::read(in, value);
  detail::require_end(in);
  return value;
}

namespace detail {

template <class T>
concept Generic = std::same_as<T, Datum> || std::same_as<T, Value>;

/// The schema to read with. Without one, each writer's schema is its own reader.
struct ReaderSchema {
  std::optional<Schema> schema;
  ReaderKind kind = ReaderKind::generic;

  template <class T>
  static ReaderSchema of() {
    if constexpr (Generic<T>) {
      return {};
    } else {
      return {schema_of<T>(), IsGenerated<T> ? ReaderKind::generated : ReaderKind::derived};
    }
  }
  [[nodiscard]] Resolver resolve(const Schema& writer) const {
    return {writer, schema.value_or(writer), kind};
  }
};

/// Reads values of a writer's schema as T, one after another.
template <class T>
class ValueReader {
 public:
  /// The result, and any views in it, last until the next call.
  [[gnu::always_inline]] const T& read(Reader& in, const Resolver& resolver) {
    if (resolver.is_identity() && !kAddressSanitizer) [[likely]] {
      read_resolved(in, resolver);
      return value_;
    }
    translated_.clear();
    resolver.translate(in, translated_);
    const std::string_view bytes = guard_(translated_.bytes());
    if constexpr (Generic<T>) {
      value_ = T(Datum(resolver.reader(), bytes));
    } else {
      Reader resolved(bytes);
      detail::read(resolved, value_);
    }
    return value_;
  }

 private:
  [[gnu::always_inline]] void read_resolved(Reader& in, const Resolver& resolver) {
    if constexpr (Generic<T>) {
      value_ = T(Datum(resolver.reader(), take_value(in, *resolver.writer())));
    } else {
      detail::read(in, value_);
    }
  }

  T value_{};
  StringWriter translated_;
  ViewGuard guard_;
};

/// Writes values of any kind as one schema. For a type with its own schema, it must be that one.
class ValueWriter {
 public:
  explicit ValueWriter(Schema schema) : schema_(std::move(schema)) {}

  void write(StringWriter& out, const Value& value) const { write_value(out, *schema_, value); }
  /// A datum is checked, and resolved if it is of another schema.
  void write(StringWriter& out, const Datum& datum);
  void write(StringWriter& out, const auto& value) const { detail::write(out, value); }

 private:
  Schema schema_;
  std::map<const Node*, Resolver> resolvers_;
};

}  // namespace detail
}  // namespace millrace::avro
