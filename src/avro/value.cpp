#include "millrace/avro/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "millrace/avro/binary.hpp"

namespace millrace::avro {
namespace detail {
namespace {

const Value* find_member(const Value::Members& members, std::string_view name) {
  const auto found = std::ranges::find(members, name, &Value::Members::value_type::first);
  return found == members.end() ? nullptr : &found->second;
}

// Looks no deeper than the names of a record's members.
bool fits(const Node& type, const Value& value) {
  const auto* whole = std::get_if<std::int64_t>(&value.content);
  const auto* text = std::get_if<std::string>(&value.content);
  const auto* members = std::get_if<Value::Members>(&value.content);
  switch (type.type) {
    case Type::null:
      return std::holds_alternative<std::monostate>(value.content);
    case Type::boolean:
      return std::holds_alternative<bool>(value.content);
    case Type::int32:
      return whole != nullptr && std::in_range<std::int32_t>(*whole);
    case Type::int64:
      return whole != nullptr;
    case Type::float32:
    case Type::float64:
      return whole != nullptr || std::holds_alternative<double>(value.content);
    case Type::bytes:
    case Type::string:
      return text != nullptr;
    case Type::fixed:
      return text != nullptr && text->size() == type.size;
    case Type::enumeration:
      return text != nullptr && std::ranges::count(type.symbols, *text) > 0;
    case Type::array:
      return std::holds_alternative<Value::Items>(value.content);
    case Type::map:
      return members != nullptr;
    case Type::record:
      return members != nullptr && std::ranges::all_of(*members, [&](const auto& member) {
               return type.find_field(member.first).has_value();
             });
    case Type::union_of:
      break;
  }
  return true;
}

class TreeWriter {
 public:
  explicit TreeWriter(StringWriter& out) : out_(out) {}

  void write(const Node& type, const Value& value) {
    if (type.type == Type::union_of) return write_branch(type, value);
    if (!fits(type, value)) refuse_type(type, value);
    if (++depth_ > kMaxDepth + 1) refuse("the value nests deeper than the limit of 1000");
    std::visit([&](const auto& content) { write_content(type, content); }, value.content);
    --depth_;
  }

 private:
  // Rather than lose digits, a number passes over a float or double if there is a better branch.
  void write_branch(const Node& type, const Value& value) {
    const auto is_exact = [&](const Node* branch) {
      const bool whole = std::holds_alternative<std::int64_t>(value.content);
      return branch->type != Type::float32 && (!whole || branch->type != Type::float64);
    };
    auto branch = std::ranges::find(type.children, value.branch, &Node::name);
    for (const bool exact : {true, false}) {
      if (branch != type.children.end() && fits(**branch, value)) break;
      branch = std::ranges::find_if(
          type.children, [&](const Node* b) { return fits(*b, value) && (!exact || is_exact(b)); });
    }
    if (branch == type.children.end()) refuse_type(type, value);
    write_long(out_, branch - type.children.begin());
    write(**branch, value);
  }

  void write_content(const Node& /*type*/, std::monostate /*null*/) {}
  void write_content(const Node& /*type*/, bool flag) { write_raw(out_, flag); }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void write_content(const Node& type, Number number) {
    if (type.type == Type::float32) return write_raw(out_, static_cast<float>(number));
    if (type.type == Type::float64) return write_raw(out_, static_cast<double>(number));
    write_long(out_, static_cast<std::int64_t>(number));
  }

  void write_content(const Node& type, const std::string& text) {
    if (type.type == Type::string) return write_string(out_, text);
    if (type.type == Type::bytes) return write_bytes(out_, text);
    if (type.type == Type::fixed) return out_.append(text);
    write_long(out_, std::ranges::find(type.symbols, text) - type.symbols.begin());
  }

  void write_content(const Node& type, const Value::Items& items) {
    write_items(out_, items, [&](const Value& item) { write(*type.children.front(), item); });
  }

  void write_content(const Node& type, const Value::Members& members) {
    if (type.type == Type::map) {
      return write_items(out_, members, [&](const auto& entry) {
        write_string(out_, entry.first);
        write(*type.children.front(), entry.second);
      });
    }
    const Field* outer = field_;
    for (const Field& field : type.fields) {
      field_ = &field;
      if (const Value* member = find_member(members, field.name)) {
        write(*field.type, *member);
      } else if (field.default_bytes) {
        out_.append(*field.default_bytes);
      } else {
        refuse("it is not set, and has no default");
      }
    }
    field_ = outer;
  }

  [[noreturn]] void refuse_type(const Node& type, const Value& value) const {
    if (const auto* members = std::get_if<Value::Members>(&value.content);
        members != nullptr && type.type == Type::record) {
      for (const auto& [name, member] : *members) {
        if (!type.find_field(name)) refuse(fmt::format("{} has no field {}", type.name, name));
      }
    }
    constexpr std::array kKinds = {"null",        "a boolean", "this number",         "a double",
                                   "this string", "an array",  "a value with members"};
    refuse(fmt::format("{} does not fit the type {}", kKinds.at(value.content.index()), type.name));
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(field_ == nullptr ? cause : fmt::format("field {}: {}", field_->name, cause));
  }

  StringWriter& out_;
  const Field* field_ = nullptr;
  int depth_ = 0;
};

}  // namespace

void write_value(StringWriter& out, const Node& type, const Value& value) {
  TreeWriter(out).write(type, value);
}

}  // namespace detail

Value::Value(const Datum& datum) {
  const Node& type = datum.branch().type();
  if (datum.type().type == Type::union_of) branch = type.name;
  if (type.type == Type::boolean) {
    content = datum.as_bool();
  } else if (type.type == Type::int32 || type.type == Type::int64) {
    content = datum.as_long();
  } else if (type.type == Type::float32 || type.type == Type::float64) {
    content = datum.as_double();
  } else if (type.type == Type::array) {
    auto& items = content.emplace<Items>();
    for (const Datum& item : datum.items()) items.emplace_back(item);
  } else if (type.type == Type::record) {
    auto& members = content.emplace<Members>();
    for (const Datum& item : datum.items())
      members.emplace_back(type.fields[members.size()].name, item);
  } else if (type.type == Type::map) {
    auto& members = content.emplace<Members>();
    for (const auto& [key, item] : datum.entries()) members.emplace_back(key, item);
  } else if (type.type != Type::null) {
    content.emplace<std::string>(datum.as_string());
  }
}

Value& Value::operator[](std::string_view name) {
  if (std::holds_alternative<std::monostate>(content)) content.emplace<Members>();
  auto* members = std::get_if<Members>(&content);
  if (members == nullptr)
    throw Error(fmt::format("the value has no members, so none is named {}", name));
  const auto found = std::ranges::find(*members, name, &Members::value_type::first);
  return found != members->end() ? found->second : members->emplace_back(name, Value()).second;
}

std::string encode(const Schema& schema, const Value& value) {
  detail::StringWriter out;
  detail::write_value(out, *schema, value);
  return out.str();
}

}  // namespace millrace::avro
