function(uopscope_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                         -Wnon-virtual-dtor -Wold-style-cast -Wimplicit-fallthrough
                         # Designated initialisers leave fields at their defaults on purpose.
                         -Wno-missing-field-initializers -Wno-sign-conversion
                         $<$<BOOL:${UOPSCOPE_WERROR}>:-Werror>)
endfunction()

# Makes the static library uopscope_<name> from every source file in the current folder.
function(uopscope_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(uopscope_${name} STATIC ${sources})
  target_compile_features(uopscope_${name} PUBLIC cxx_std_20)
  target_include_directories(uopscope_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(uopscope_${name} PRIVATE fmt::fmt)
  uopscope_warnings(uopscope_${name})
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(uopscope_${name} PRIVATE <algorithm> <chrono> <filesystem>
                              <functional> <map> <optional> <string> <vector> <fmt/format.h>)
  endif()
endfunction()
