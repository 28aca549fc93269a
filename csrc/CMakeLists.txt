cmake_minimum_required(VERSION 3.18)
set(version 0.0.0) # where this folder was copied out of the repository
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/../pyproject.toml)
  file(STRINGS ../pyproject.toml version REGEX "^version = ")
  string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
endif()
project(faceaa VERSION ${version} LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The files in kernels/ are compiled through vector/, once for each instruction set.
file(GLOB FACEAA_SOURCES CONFIGURE_DEPENDS */*.c)
list(FILTER FACEAA_SOURCES EXCLUDE REGEX "/kernels/[^/]*$")
add_library(faceaa ${FACEAA_SOURCES})
add_library(faceaa::core ALIAS faceaa)
target_include_directories(faceaa PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}> PRIVATE .)
set_target_properties(faceaa PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON EXPORT_NAME core)

# Fused multiply-adds would make results differ between x86 and ARM.
if(NOT MSVC)
  target_compile_options(faceaa PRIVATE -ffp-contract=off -fno-math-errno -Wall -Wextra)
  target_link_libraries(faceaa PUBLIC m)
elseif(CMAKE_C_COMPILER_ID STREQUAL "Clang")
  target_compile_options(faceaa PRIVATE /clang:-ffp-contract=off /FIvector/clang_cl.h)
else()
  message(FATAL_ERROR "Microsoft's compiler has no vector extensions; configure with -T ClangCL")
endif()

# For find_package(faceaa). mobile_export/ adds the runner's targets to the same package.
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/faceaa)
write_basic_package_version_file(faceaa-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS faceaa EXPORT faceaa)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT faceaa NAMESPACE faceaa:: FILE faceaa-targets.cmake DESTINATION ${package})
install(FILES faceaa-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/faceaa-config-version.cmake
        DESTINATION ${package})
