find_package(Boost 1.81 REQUIRED)
find_package(BZip2 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(MILLRACE_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL
  fmt libhwy libhwy-contrib libisal liblz4 libzstd pugixml snappy zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(cli_sources ${sources})
list(FILTER sources EXCLUDE REGEX "/src/cli/[^/]*$")
list(FILTER cli_sources INCLUDE REGEX "/src/cli/[^/]*$")

add_library(millrace STATIC ${sources})
add_library(millrace::millrace ALIAS millrace)
target_compile_features(millrace PUBLIC cxx_std_20)
target_include_directories(millrace PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_link_libraries(millrace
  PUBLIC Boost::headers
  PRIVATE BZip2::BZip2 PkgConfig::MILLRACE_LIBRARIES Threads::Threads millrace_warnings)

add_executable(millrace_cli ${cli_sources})
set_target_properties(millrace_cli PROPERTIES OUTPUT_NAME millrace)
target_include_directories(millrace_cli PRIVATE .)
target_link_libraries(millrace_cli PRIVATE millrace millrace_warnings)
