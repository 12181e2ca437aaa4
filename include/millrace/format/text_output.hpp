#pragma once

#include <string>

#include "millrace/config/settings.hpp"
#include "millrace/job/sink.hpp"
#include "millrace/record/text_form.hpp"

namespace millrace {
namespace detail {

std::string text_separator(const Settings& settings);

struct TextSink {
  class Encoder {
   public:
    Encoder(const Settings& settings, ByteWriter& out) : text_(out, text_separator(settings)) {}

    void put(const auto& key, const auto& value) {
      const bool has_key = is_present(key);
      const bool has_value = is_present(value);
      if (has_key) text_ << key;
      if (has_key && has_value) text_.write_separator();
      if (has_value) text_ << value;
      if (has_key || has_value) text_ << '\n';
    }

   private:
    template <class T>
    static bool is_present(const T& side) {
      if constexpr (Optional<T>) return side.has_value();
      return !std::same_as<T, None>;
    }

    TextWriter text_;
  };

  [[nodiscard]] FileOutput make_output(const Settings& settings) const;

  std::string folder;
};

}  // namespace detail

/// Hadoop's text output, in a folder that must not exist: a line of key, tab and value for each
/// pair. A side that is None or an empty optional is left out, along with the tab.
inline detail::TextSink text(std::string folder) { return {std::move(folder)}; }

}  // namespace millrace
