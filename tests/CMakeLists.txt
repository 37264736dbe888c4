find_library(CRITERION_LIBRARY criterion REQUIRED)

set(folders support base text run catalog import analysis model claims fleet report document render
            api cli)
if(RAFTER_HAS_CUDA)
  list(APPEND folders gpu bench profile tools)
endif()
list(TRANSFORM folders APPEND "/*.c")
file(GLOB sources CONFIGURE_DEPENDS ${folders})

add_executable(rafter_tests ${sources})
add_dependencies(rafter_tests list_kernels rafter)
target_include_directories(rafter_tests PRIVATE .)
target_link_libraries(rafter_tests PRIVATE rafter_api rafter_bench rafter_profile "${CRITERION_LIBRARY}")
target_compile_options(rafter_tests PRIVATE -Wno-format-nonliteral)
target_compile_definitions(rafter_tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
set_target_properties(rafter_tests PROPERTIES EXCLUDE_FROM_ALL ${RAFTER_SANITIZE_THREADS})
add_test(NAME rafter_tests COMMAND rafter_tests)

# The tests start it thousands of times, and the sanitizers' tables take long to relocate.
if(RAFTER_SANITIZE)
  target_link_options(rafter PRIVATE -no-pie)
endif()

# tools/fuzz builds these with Clang. This target only tells the linter how to compile them.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_sources PRIVATE rafter_import rafter_report rafter_profile rafter_render)

if(NOT RAFTER_HAS_CUDA)
  return()
endif()

if(NOT RAFTER_FATBIN_DIR)
  set(RAFTER_FATBIN_DIR "${PROJECT_BINARY_DIR}")
endif()
add_subdirectory(doubles)
add_subdirectory(program)
find_program(RAFTER_CUOBJDUMP cuobjdump HINTS "${RAFTER_WHEELS}/bin" "${RAFTER_TOOLKIT}/bin" REQUIRED)
get_filename_component(cuobjdump_folder "${RAFTER_CUOBJDUMP}" DIRECTORY)
target_link_libraries(rafter_tests PRIVATE rafter_cuda_headers ptx)
target_compile_definitions(rafter_tests PRIVATE
  NVCC="${RAFTER_NVCC}" CUOBJDUMP_DIR="${cuobjdump_folder}" FATBIN_DIR="${RAFTER_FATBIN_DIR}"
  REMEMBER="${CMAKE_CURRENT_SOURCE_DIR}/support/remember ${PROJECT_BINARY_DIR}/remembered")
set_source_files_properties(tools/test_gpu_check.c PROPERTIES
  COMPILE_DEFINITIONS REAL_CUBLASLT="${REAL_cublasLt}")
