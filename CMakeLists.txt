cmake_minimum_required(VERSION 4.4)
project(mcring VERSION 0.1.0 DESCRIPTION "memcached proxy with warm pool changes" LANGUAGES CXX)

option(MCRING_TESTS "Build the tests and benchmarks" OFF)
option(MCRING_WERROR "Treat warnings as errors" OFF)
option(MCRING_STATIC "Link a binary that needs no shared library" OFF)
option(MCRING_UNIFIED "Compile each folder as one file, which makes a whole build or lint far quicker" ON)
set(MCRING_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "mcring needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
    "Set CXX to a newer one, and delete ${PROJECT_BINARY_DIR}.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers)
# Clang reports those in Boost.Beast's own templates. GCC checks ours.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
if(MCRING_WERROR)
  add_compile_options(-Werror)
endif()
if(MCRING_SANITIZE)
  add_compile_options(-fsanitize=${MCRING_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${MCRING_SANITIZE})
endif()

if(MCRING_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  set(OPENSSL_USE_STATIC_LIBS ON)
  add_link_options(-static)
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Cares REQUIRED IMPORTED_TARGET libcares)
pkg_check_modules(Md5 REQUIRED IMPORTED_TARGET libmd)
find_library(YAML_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED) # A shared one brings in a second C++ runtime.
find_library(MURMURHASH_LIBRARY NAMES libmurmurhash.a murmurhash REQUIRED) # A shared one takes a third longer per key.
find_path(SPDLOG_INCLUDE_DIR spdlog/spdlog.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# Replaces a list of sources. Clang's analyzer looks into included sources only from files with such a name.
function(unify sources)
  if(NOT MCRING_UNIFIED)
    return()
  endif()
  set(unified "")
  foreach(source ${${sources}})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set(file ${PROJECT_BINARY_DIR}/unified/UnifiedSource-${sources}-${name}.cpp)
    list(APPEND unified ${file})
    string(APPEND text_${file} "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  list(REMOVE_DUPLICATES unified)
  foreach(file ${unified})
    file(GENERATE OUTPUT ${file} CONTENT "${text_${file}}")
  endforeach()
  set(${sources} ${unified} PARENT_SCOPE)
endfunction()

# Everything but the command line, so that tests can link it.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/[^/]*$")
unify(core_sources)
add_library(mcring_core STATIC ${core_sources})
target_include_directories(mcring_core PUBLIC src)
target_include_directories(mcring_core SYSTEM PRIVATE ${SPDLOG_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_compile_definitions(mcring_core
  PUBLIC MCRING_VERSION="${PROJECT_VERSION}" BOOST_ASIO_SEPARATE_COMPILATION
  PRIVATE CARES_NO_DEPRECATED SPDLOG_FMT_EXTERNAL XXH_INLINE_ALL)
target_link_libraries(mcring_core
  PUBLIC Boost::headers OpenSSL::SSL Threads::Threads fmt::fmt-header-only nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::Cares PkgConfig::Md5 ${MURMURHASH_LIBRARY} ${YAML_LIBRARY})

file(READ src/admin/status_page.html status_page)
file(CONFIGURE OUTPUT embedded/status_page.inc CONTENT "R\"html(@status_page@)html\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/admin/status_page.html)
target_include_directories(mcring_core PRIVATE ${PROJECT_BINARY_DIR}/embedded)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
unify(cli_sources)
add_executable(mcring ${cli_sources})
target_link_libraries(mcring PRIVATE mcring_core CLI11::CLI11)
if(NOT MCRING_SANITIZE)
  # The compiler's runtime is newer than that of most systems that the binary is installed on.
  target_link_options(mcring PRIVATE -static-libstdc++ -static-libgcc)
endif()

if(MCRING_TESTS)
  add_subdirectory(tests)
endif()

include(GNUInstallDirs)
install(TARGETS mcring COMPONENT program)
install(FILES config/mcring.service DESTINATION lib/systemd/system COMPONENT support)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT support)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT support)
install(FILES config/alerts.yml config/full.yaml config/minimal.yaml
  DESTINATION ${CMAKE_INSTALL_DOCDIR}/config COMPONENT support)
# Only the package writes to /etc, because dpkg keeps an administrator's edits and `cmake --install` would not.
install(FILES config/minimal.yaml DESTINATION /etc/mcring RENAME mcring.yaml COMPONENT settings EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "mcring maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Routes each key over a weighted ring of memcached servers. Keys follow
when the pool changes, and a failed server never brings back an old value.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_DEPENDS procps) # The unit reloads by its `kill`.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA config/debian/*)
include(CPack)
