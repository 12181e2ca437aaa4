#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

/// A job's settings, under Hadoop's rules: an old key name is an alias of the new one, and
/// `${key}`, `${env.NAME}` and `${env.NAME:-default}` are expanded on every read.
/// Any number of threads may read at once.
class Settings {
 public:
  struct Entry {
    std::string value;      ///< As written, before expansion.
    std::string origin;     ///< A file and line, a flag, "code" or "default".
    bool is_final = false;  ///< Later files cannot change it; set() can.
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  /// Throws Error for a `millrace.*` key that does not exist.
  void set(std::string_view key, std::string_view value, std::string_view origin = "code");

  /// Adds a Hadoop XML file, over what is set already. Throws Error, with the file and line, if it
  /// is missing or malformed.
  void load(const std::string& path);

  /// Adds the `*-site.xml` files of the folder that HADOOP_CONF_DIR names, if it is set.
  void load_site_files();

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;

  /// These give `fallback` for a key that is unset. All but get() also give it for a blank value,
  /// and throw Error, naming the key and its origin, for a value that does not parse.
  [[nodiscard]] std::string get(std::string_view key, std::string_view fallback = {}) const;
  [[nodiscard]] std::int64_t get_int(std::string_view key, std::int64_t fallback) const;
  [[nodiscard]] double get_double(std::string_view key, double fallback) const;
  [[nodiscard]] bool get_bool(std::string_view key, bool fallback) const;
  /// Bytes, with an optional binary suffix: `512m`, `8g`.
  [[nodiscard]] std::uint64_t get_size(std::string_view key, std::uint64_t fallback) const;

  /// Throws the Error for a value that is not `expected`, such as "a number from 1 to 9".
  [[noreturn]] void reject(std::string_view key, std::string_view expected) const;

  /// By current key name.
  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  [[nodiscard]] std::optional<std::string> resolve(std::string_view reference) const;
  [[nodiscard]] std::string expand(std::string_view key, std::string text) const;

  Entries entries_;
};

}  // namespace millrace
