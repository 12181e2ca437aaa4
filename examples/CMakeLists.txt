# The program a-b is built from a_b.cpp.
function(add_example source)
  cmake_path(GET source STEM stem)
  string(REPLACE "_" "-" name ${stem})
  add_executable(${name} ${ARGN} ${source})
  target_link_libraries(${name} PRIVATE millrace::millrace millrace_warnings)
  set(example ${name} PARENT_SCOPE)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  add_example(${source})
endforeach()

# The programs that docs/ shows.
add_custom_target(manual-examples)
file(GLOB sources CONFIGURE_DEPENDS manual/*.cpp)
foreach(source ${sources})
  add_example(${source} EXCLUDE_FROM_ALL)
  add_dependencies(manual-examples ${example})
endforeach()
