cmake_minimum_required(VERSION 3.18)
project(faceaa C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The files in kernels/ are compiled through vector/, once for each instruction set.
file(GLOB FACEAA_SOURCES CONFIGURE_DEPENDS */*.c)
list(FILTER FACEAA_SOURCES EXCLUDE REGEX "/kernels/[^/]*$")
add_library(faceaa ${FACEAA_SOURCES})
target_include_directories(faceaa PUBLIC include PRIVATE .)
set_target_properties(faceaa PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)

# Fused multiply-adds would make results differ between x86 and ARM.
if(NOT MSVC)
  target_compile_options(faceaa PRIVATE -ffp-contract=off -fno-math-errno -Wall -Wextra)
  target_link_libraries(faceaa PUBLIC m)
elseif(CMAKE_C_COMPILER_ID STREQUAL "Clang")
  target_compile_options(faceaa PRIVATE /clang:-ffp-contract=off /FIvector/clang_cl.h)
else()
  message(FATAL_ERROR "Microsoft's compiler has no vector extensions; configure with -T ClangCL")
endif()
