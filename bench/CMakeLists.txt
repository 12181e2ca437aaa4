add_executable(generate-input generate_input.cpp)
target_link_libraries(generate-input PRIVATE millrace_warnings PkgConfig::MILLRACE_LIBRARIES)
