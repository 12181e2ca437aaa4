#include <gmock/gmock.h>

#include "millrace/runner/tool.hpp"

int main(int argc, char** argv) {
  if (const auto exit_code = mr::run_task_if_asked(argc, argv)) return *exit_code;
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
