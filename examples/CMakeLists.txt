add_executable(list_kernels list_kernels.c)
target_link_libraries(list_kernels PRIVATE rafter::rafter)
if(NOT RAFTER_HAS_CUDA)
  return()
endif()

rafter_fatbin("${CMAKE_CURRENT_SOURCE_DIR}/saxpy.cu" fatbin ${RAFTER_ALL_TARGETS})

# NVIDIA's wheels have no libcuda to link with, so a placeholder with the same names stands in at
# link time. It is not on the program's search path: at run time the real driver is loaded.
set(calls cuLaunchKernel cuModuleLoad cuModuleUnload cuModuleGetFunction cuMemAlloc_v2 cuMemFree_v2
          cuMemsetD32Async)
list(TRANSFORM calls REPLACE ".+" "void \\0(void) {}\n")
string(JOIN "" placeholder ${calls})
file(CONFIGURE OUTPUT placeholder.c CONTENT "${placeholder}")
add_library(driver_placeholder SHARED "${CMAKE_CURRENT_BINARY_DIR}/placeholder.c")
set_target_properties(driver_placeholder PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY placeholder)

add_executable(measure_saxpy measure_saxpy.c "${fatbin}")
target_link_libraries(measure_saxpy PRIVATE rafter::rafter rafter_cuda_headers driver_placeholder)
set_target_properties(measure_saxpy PROPERTIES SKIP_BUILD_RPATH ON)
