find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/programs/")
add_executable(unit-tests ${sources})
target_include_directories(unit-tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(unit-tests PRIVATE millrace millrace_warnings GTest::gmock)
target_compile_definitions(unit-tests PRIVATE MILLRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests are mostly compile time; the engine that they drive is still fully optimized.
target_compile_options(unit-tests PRIVATE -O1)

include(GoogleTest)
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# Jobs that misbehave on purpose, for the tests in programs/.
add_executable(unruly-job programs/unruly_job.cpp)
target_link_libraries(unruly-job PRIVATE millrace millrace_warnings)

add_custom_target(tests DEPENDS unit-tests unruly-job manual-examples)
