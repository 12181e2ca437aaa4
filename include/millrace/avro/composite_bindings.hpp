#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "millrace/avro/binding.hpp"

namespace millrace::avro::detail {

/// The binding of a record: a generated class, or a plain struct.
template <class T>
struct Binding {
  static_assert(std::is_class_v<T> && std::is_aggregate_v<T> && !TupleLike<T>,
                "millrace: this type has no Avro form; docs/avro.md lists those that have.");

  /// Calls visit(field) for each field in turn.
  [[gnu::always_inline]] static void each_field(auto& record, auto visit) {
    if constexpr (IsGenerated<T>) {
      Generated<T>::each_field(record, visit);
    } else {
      std::apply([&](auto&... fields) __attribute__((always_inline)) { (visit(fields), ...); },
                 boost::pfr::structure_tie(record));
    }
  }

  static void read(Reader& in, T& into) {
    each_field(into, [&](auto& field) __attribute__((always_inline)) { detail::read(in, field); });
  }
  static void write(ByteWriter& out, const T& record) {
    each_field(record, [&](const auto& field) { detail::write(out, field); });
  }

  static std::string describe(Describer& describer) {
    if constexpr (IsGenerated<T>) {
      return std::string(Generated<T>::kSchema);
    } else {
      if (const std::string* known = describer.reference(type_signature<T>())) return *known;
      describer.begin_record(type_signature<T>());
      return with_indices<kFieldCount<T>>([&](auto... index) {
        return describer.record(type_signature<T>(), {describe_field<index>(describer)...});
      });
    }
  }

 private:
  template <std::size_t I>
  static Describer::FieldText describe_field(Describer& describer) {
    using Member = millrace::detail::Field<I, T>;
    return {field_name<T, I>(), Binding<Member>::describe(describer),
            Optional<Member> || kIsA<Member, NullLast>, Reversed<Member>};
  }
};

template <class T>
struct Binding<Descending<T>> {
  static void read(Reader& in, Descending<T>& into) { detail::read(in, into.value); }
  static void write(ByteWriter& out, const Descending<T>& value) {
    detail::write(out, value.value);
  }
  static std::string describe(Describer& describer) { return Binding<T>::describe(describer); }
};

template <class T>
struct Binding<Box<T>> {
  static void read(Reader& in, Box<T>& into) {
    in.enter();
    detail::read(in, *into);
    in.leave();
  }
  static void write(ByteWriter& out, const Box<T>& box) { detail::write(out, *box); }
  static std::string describe(Describer& describer) { return Binding<T>::describe(describer); }
};

template <class T, std::size_t NullIndex>
struct NullableBinding {
  [[gnu::always_inline]] static void read(Reader& in, std::optional<T>& into) {
    if (in.read_index(2) == NullIndex) {
      into.reset();
    } else {
      detail::read(in, into ? *into : into.emplace());
    }
  }
  static void write(ByteWriter& out, const std::optional<T>& value) {
    write_size(out, value ? 1 - NullIndex : NullIndex);
    if (value) detail::write(out, *value);
  }
  static std::string describe(Describer& describer) {
    std::vector<std::string> branches(2, Describer::primitive(Type::null));
    branches[1 - NullIndex] = Binding<T>::describe(describer);
    return Describer::union_of(branches);
  }
};

template <class T>
struct Binding<std::optional<T>> : NullableBinding<T, 0> {};
template <class T>
struct Binding<NullLast<T>> : NullableBinding<T, 1> {};

template <class... Branches>
struct Binding<std::variant<Branches...>> {
  using Variant = std::variant<Branches...>;

  static void read(Reader& in, Variant& into) {
    const std::size_t branch = in.read_index(sizeof...(Branches));
    const auto read_as = [&](auto index) {
      if (branch != index) return;
      detail::read(in,
                   into.index() == index ? std::get<index>(into) : into.template emplace<index>());
    };
    with_indices<sizeof...(Branches)>([&](auto... index) { (read_as(index), ...); });
  }
  static void write(ByteWriter& out, const Variant& value) {
    write_size(out, value.index());
    std::visit([&](const auto& branch) { detail::write(out, branch); }, value);
  }
  static std::string describe(Describer& describer) {
    return Describer::union_of({Binding<Branches>::describe(describer)...});
  }
};

template <class T>
struct Binding<std::vector<T>> {
  // The vector grows by the items that are really there, not by the count that is claimed.
  static void read(Reader& in, std::vector<T>& into) {
    in.enter();
    std::size_t size = 0;
    for (std::size_t count = in.read_any_count(); count > 0; count = in.read_any_count()) {
      for (; count > 0; --count, ++size) {
        if (size == into.size()) into.emplace_back();
        const char* start = in.position();
        if constexpr (std::same_as<T, bool>) {
          into[size] = in.read_bool();
        } else {
          detail::read(in, into[size]);
        }
        if (!std::is_arithmetic_v<T> && in.position() == start) in.check_count(1, 1);
      }
    }
    into.resize(size);
    in.leave();
  }
  static void write(ByteWriter& out, const std::vector<T>& items) {
    write_items(out, items, [&](const T& item) { detail::write(out, item); });
  }
  static std::string describe(Describer& describer) {
    return Describer::container(Type::array, Binding<T>::describe(describer));
  }
};

template <Text Key, class T, class Less>
struct Binding<std::map<Key, T, Less>> {
  using Map = std::map<Key, T, Less>;

  static void read(Reader& in, Map& into) {
    in.enter();
    into.clear();
    read_items(in, 0, [&] { detail::read(in, into[Key(in.read_bytes())]); });
    in.leave();
  }
  static void write(ByteWriter& out, const Map& entries) {
    write_items(out, entries, [&](const auto& entry) {
      write_string(out, entry.first);
      detail::write(out, entry.second);
    });
  }
  static std::string describe(Describer& describer) {
    return Describer::container(Type::map, Binding<T>::describe(describer));
  }
};

}  // namespace millrace::avro::detail
