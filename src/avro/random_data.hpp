#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "millrace/avro/binary.hpp"

namespace millrace::avro::detail {

/// Makes up values of any schema. One seed always gives the same ones.
class RandomData {
 public:
  explicit RandomData(std::uint64_t seed) : random_(seed) {}

  void write(ByteWriter& out, const Node& type, int depth = 0);

 private:
  std::size_t below(std::size_t end) { return random_() % end; }
  std::string text(std::size_t size, char first, std::size_t choices);
  bool write_logical(ByteWriter& out, const Node& type);
  std::size_t choose_branch(const Node& type, int depth);

  std::mt19937_64 random_;
};

}  // namespace millrace::avro::detail
