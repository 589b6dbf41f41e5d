find_package(Catch2 CONFIG REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
unify(unit_sources)
add_executable(mcring_unit ${unit_sources})
target_include_directories(mcring_unit PRIVATE unit)
target_link_libraries(mcring_unit PRIVATE mcring_core Catch2::Catch2WithMain)
# Optimising the assertions takes far longer than running them.
target_compile_options(mcring_unit PRIVATE -O0)
target_compile_options(mcring_unit PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>) # For Catch2's __COUNTER__.
set_target_properties(mcring_unit PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)

file(GLOB simulation_sources CONFIGURE_DEPENDS simulation/*.cpp)
unify(simulation_sources)
add_executable(mcring_simulation ${simulation_sources})
target_link_libraries(mcring_simulation PRIVATE mcring_core CLI11::CLI11)

add_executable(bench_load bench/load/main.cpp)
target_link_libraries(bench_load PRIVATE OpenSSL::SSL)

add_executable(bench_ring bench/ring.cpp)
target_link_libraries(bench_ring PRIVATE mcring_core)

add_subdirectory(fuzz)

# A test preloads this into the proxy.
if(NOT MCRING_SANITIZE)
  add_library(count_allocations MODULE e2e/count_allocations.cpp)
  set_target_properties(count_allocations PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
