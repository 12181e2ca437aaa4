#include "support/sandbox.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace millrace::test {

namespace fs = std::filesystem;

Sandbox::Sandbox()
    : root_(fs::temp_directory_path() /
            ("millrace-test-" + std::to_string(std::random_device()()))) {
  fs::create_directory(root_);
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Sandbox::write(std::string_view name, std::string_view contents) {
  fs::create_directories((root_ / name).parent_path());
  fs::remove(root_ / name);
  std::ofstream(root_ / name, std::ios::binary) << contents;
  return path(name);
}

std::string Sandbox::read(std::string_view name) const {
  const std::ifstream file(root_ / name, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << name;
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

Strings Sandbox::list(std::string_view folder) const {
  Strings names;
  if (!exists(root_ / folder)) return names;
  for (const auto& entry : fs::directory_iterator(root_ / folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

fs::path outside_data() { return fs::path(MILLRACE_SOURCE_DIR).parent_path() / "shared/data"; }

std::string Random::text(std::size_t size, std::string_view alphabet) {
  std::string result(size, '\0');
  for (char& byte : result) byte = alphabet[below(alphabet.size())];
  return result;
}

}  // namespace millrace::test
