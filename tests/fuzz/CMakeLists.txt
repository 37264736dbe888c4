# A project of its own, since it needs Clang and instruments everything. tools/fuzz builds it.
cmake_minimum_required(VERSION 3.22)
project(rafter_fuzzers LANGUAGES C)

set(RAFTER_CUDA OFF CACHE STRING "")
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O1 -g -fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)
add_subdirectory(../.. rafter EXCLUDE_FROM_ALL)

file(GLOB targets fuzz_*.c)
foreach(source IN LISTS targets)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}" harness.c)
  target_link_libraries(${name} PRIVATE rafter_import rafter_report rafter_profile rafter_render)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(fuzz_ptx PRIVATE ../doubles/ptx/parse.c ../doubles/ptx/slice.c ../doubles/formats.c)
