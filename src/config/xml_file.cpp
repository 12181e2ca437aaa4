#include "config/xml_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <pugixml.hpp>

#include "base/strings.hpp"
#include "base/units.hpp"
#include "millrace/base/error.hpp"

namespace millrace::detail {
namespace {

namespace fs = std::filesystem;

// Limits that end a loop of includes, and files that multiply by including each other twice.
constexpr int kMaxDepth = 32;
constexpr int kMaxFiles = 1000;
constexpr std::size_t kMaxFileSize = 16 * kMiB;

std::string_view local_name(const pugi::xml_node& node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

// The text of a child element, which comments and CDATA may divide; or else of an attribute.
std::string field(const pugi::xml_node& property, const char* name) {
  const pugi::xml_node element = property.child(name);
  if (element.empty()) return property.attribute(name).value();
  std::string text;
  for (const pugi::xml_node& part : element.children()) text += part.value();
  return text;
}

class XmlFile {
 public:
  explicit XmlFile(fs::path path) : path_(std::move(path)) {
    std::ifstream in(path_, std::ios::binary);
    std::string text;
    for (std::string block(64 * kKiB, '\0'); in && text.size() <= kMaxFileSize;) {
      in.read(block.data(), std::ssize(block));
      text.append(block, 0, static_cast<std::size_t>(in.gcount()));
    }
    if (!in.eof()) {
      throw Error(fmt::format("cannot read the settings file {}: {}", path_.string(),
                              in ? "it is larger than 16 MiB" : std::strerror(errno)));
    }
    for (std::size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) {
      line_ends_.push_back(static_cast<std::ptrdiff_t>(at));
    }
    const auto parsed = document_.load_buffer(text.data(), text.size(),
                                              pugi::parse_default | pugi::parse_ws_pcdata);
    if (!parsed) {
      throw Error(fmt::format("{}: malformed XML: {}", place(parsed.offset), parsed.description()));
    }
  }

  [[nodiscard]] const pugi::xml_document& document() const { return document_; }
  [[nodiscard]] fs::path beside(const fs::path& other) const { return path_.parent_path() / other; }
  [[nodiscard]] std::string place(const pugi::xml_node& node) const {
    return place(node.offset_debug());
  }

 private:
  [[nodiscard]] std::string place(std::ptrdiff_t offset) const {
    const auto line = std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin() + 1;
    return fmt::format("{}:{}", path_.string(), line);
  }

  fs::path path_;
  std::vector<std::ptrdiff_t> line_ends_;
  pugi::xml_document document_;
};

class PropertyReader {
 public:
  void read_file(const fs::path& path, int depth) {
    const XmlFile file(path);
    ++files_;
    read_children(file, file.document(), depth);
  }

  std::vector<Property> properties;

 private:
  void read_children(const XmlFile& file, const pugi::xml_node& parent, int depth) {
    for (const pugi::xml_node& node : parent.children()) {
      if (node.type() != pugi::node_element) continue;
      const std::string place = file.place(node);
      if (depth > kMaxDepth || files_ > kMaxFiles) {
        throw Error(fmt::format("{}: includes nest more than {} deep, or name over {} files", place,
                                kMaxDepth, kMaxFiles));
      }
      const std::string_view kind = local_name(node);
      if (kind == "configuration") {
        read_children(file, node, depth + 1);
      } else if (kind == "property") {
        read_property(node, place);
      } else if (kind == "include") {
        read_include(file, node, depth + 1);
      } else {
        throw Error(fmt::format("{}: found <{}> in place of <configuration> or <property>", place,
                                node.name()));
      }
    }
  }

  void read_property(const pugi::xml_node& node, const std::string& place) {
    const std::string name(trimmed(field(node, "name")));
    if (name.empty()) throw Error(fmt::format("{}: a <property> has no <name>", place));
    properties.push_back({name, field(node, "value"), place, field(node, "final") == "true"});
  }

  void read_include(const XmlFile& file, const pugi::xml_node& node, int depth) {
    std::string_view target = node.attribute("href").value();
    if (target.starts_with("file:")) target.remove_prefix(5);
    const pugi::xml_node fallback = node.find_child(
        [](const pugi::xml_node& child) { return local_name(child) == "fallback"; });
    if (is_regular_file(file.beside(target))) {
      read_file(file.beside(target), depth);
    } else if (!fallback.empty()) {
      read_children(file, fallback, depth);
    } else {
      throw Error(fmt::format("{}: the included file {} does not exist", file.place(node), target));
    }
  }

  int files_ = 0;
};

}  // namespace

std::vector<Property> read_properties(const std::string& path) {
  PropertyReader reader;
  reader.read_file(path, 0);
  return std::move(reader.properties);
}

}  // namespace millrace::detail
