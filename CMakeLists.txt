cmake_minimum_required(VERSION 3.22)
project(mcring VERSION 0.1.0 LANGUAGES CXX)

option(MCRING_TESTS "Build the tests and benchmarks" OFF)
option(MCRING_WERROR "Treat warnings as errors" OFF)
set(MCRING_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers)
if(MCRING_WERROR)
  add_compile_options(-Werror)
endif()
if(MCRING_SANITIZE)
  add_compile_options(-fsanitize=${MCRING_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${MCRING_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MurmurHash REQUIRED IMPORTED_TARGET libmurmurhash)
pkg_check_modules(Yaml REQUIRED IMPORTED_TARGET yaml-cpp)
find_path(SPDLOG_INCLUDE_DIR spdlog/spdlog.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# Everything but the command line, so that tests can link it.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(mcring_core STATIC ${core_sources})
target_include_directories(mcring_core PUBLIC src)
target_include_directories(mcring_core SYSTEM PRIVATE ${SPDLOG_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_compile_definitions(mcring_core
  PUBLIC MCRING_VERSION="${PROJECT_VERSION}" BOOST_ASIO_SEPARATE_COMPILATION
  PRIVATE SPDLOG_FMT_EXTERNAL XXH_INLINE_ALL)
target_link_libraries(mcring_core
  PUBLIC Boost::headers Threads::Threads fmt::fmt-header-only
  PRIVATE PkgConfig::MurmurHash PkgConfig::Yaml nlohmann_json::nlohmann_json)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(mcring ${cli_sources})
target_link_libraries(mcring PRIVATE mcring_core CLI11::CLI11)

if(MCRING_TESTS)
  add_subdirectory(tests)
endif()
