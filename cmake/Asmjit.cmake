# The catalogue is made from asmjit 1.9's instruction database. Later versions change that database,
# and from 2025 every name too, so any other copy on the system is passed over.
option(UOPSCOPE_FETCH_ASMJIT "Fetch asmjit even if the system's copy fits" OFF)

find_file(ASMJIT_CONFIG_HEADER asmjit/core/api-config.h)
if(ASMJIT_CONFIG_HEADER AND NOT UOPSCOPE_FETCH_ASMJIT)
  file(STRINGS ${ASMJIT_CONFIG_HEADER} asmjit_fits REGEX "define ASMJIT_LIBRARY_VERSION 0x010900")
  if(asmjit_fits)
    find_package(asmjit QUIET)
  endif()
endif()

if(NOT TARGET asmjit::asmjit)
  block()
    message(STATUS "No asmjit 1.9 on this system: fetching it")
    set(ASMJIT_STATIC ON)
    set(ASMJIT_NO_AARCH64 ON)
    set(ASMJIT_NO_INSTALL ON)
    set(CMAKE_UNITY_BUILD OFF)
    include(FetchContent)
    FetchContent_Declare(asmjit SYSTEM
      GIT_REPOSITORY https://github.com/asmjit/asmjit.git
      GIT_TAG 5b5b0b38775938df4d3779604ff1db60b9a9dcbf)
    FetchContent_MakeAvailable(asmjit)
  endblock()
endif()
