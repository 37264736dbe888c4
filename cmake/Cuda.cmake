# Finds the CUDA compiler and headers, in a toolkit or in the wheels that tools/setup installs.
# Nothing is linked: NVIDIA's libraries are opened at run time.
# RAFTER_NVCC_DIR in the environment chooses among compilers.
set(RAFTER_WHEELS "${PROJECT_SOURCE_DIR}/.deps/cuda/nvidia/cu13")
find_program(RAFTER_NVCC nvcc
  HINTS "$ENV{RAFTER_NVCC_DIR}" "${RAFTER_WHEELS}/bin"
  PATHS "$ENV{CUDA_HOME}/bin" "$ENV{CUDA_PATH}/bin" /usr/local/cuda/bin)

set(RAFTER_HAS_CUDA OFF)
if(RAFTER_NVCC AND NOT RAFTER_CUDA STREQUAL "OFF")
  file(REAL_PATH "${RAFTER_NVCC}" nvcc_file)
  get_filename_component(RAFTER_TOOLKIT "${nvcc_file}/../.." ABSOLUTE)
  file(GLOB conda_roots "${RAFTER_TOOLKIT}/targets/*")
  set(roots "${RAFTER_TOOLKIT}" "${RAFTER_TOOLKIT}/extras/CUPTI" ${conda_roots} "${RAFTER_WHEELS}"
            /usr/local/cuda)
  find_path(RAFTER_CUDA_INCLUDE cuda.h HINTS ${roots} PATH_SUFFIXES include)
  find_path(RAFTER_CUBLAS_INCLUDE cublasLt.h HINTS ${roots} PATH_SUFFIXES include)
  find_path(RAFTER_CUPTI_INCLUDE cupti_range_profiler.h HINTS ${roots} PATH_SUFFIXES include)
  find_path(RAFTER_NVTX_INCLUDE nvtx3/nvToolsExt.h HINTS ${roots} PATH_SUFFIXES include)
  find_path(RAFTER_NVML_INCLUDE nvml.h HINTS ${roots} PATH_SUFFIXES include)
  if(RAFTER_CUPTI_INCLUDE AND NOT RAFTER_NVML_INCLUDE)
    # Many toolkits are installed without it, and NVIDIA has a small wheel of it.
    file(STRINGS "${PROJECT_SOURCE_DIR}/packaging/pins.txt" pin REGEX "^nvml ")
    string(REPLACE "nvml " "" pin "${pin}")
    set(folder "${PROJECT_BINARY_DIR}/third_party/nvml")
    execute_process(COMMAND python3 -m pip install --quiet --no-deps --target "${folder}" "${pin}")
    find_path(RAFTER_NVML_INCLUDE nvml.h HINTS "${folder}/nvidia/cu13/include")
  endif()
  if(RAFTER_CUDA_INCLUDE AND RAFTER_CUBLAS_INCLUDE AND RAFTER_CUPTI_INCLUDE AND RAFTER_NVTX_INCLUDE
     AND RAFTER_NVML_INCLUDE)
    set(RAFTER_HAS_CUDA ON)
  endif()
endif()

if(NOT RAFTER_HAS_CUDA)
  if(RAFTER_CUDA STREQUAL "ON")
    message(FATAL_ERROR "CUDA 12.6 Update 2 or newer, with the headers of cuBLAS, CUPTI, NVTX and "
                        "NVML, was not found. `tools/setup cuda` installs it.")
  endif()
  message(STATUS "Building without CUDA: bench and profile will not work. They need nvcc, and the "
                 "headers of cuBLAS, CUPTI, NVTX and NVML.")
  return()
endif()

file(STRINGS "${RAFTER_CUDA_INCLUDE}/cuda.h" version_line REGEX "^#define CUDA_VERSION ")
string(REGEX REPLACE "[^0-9]*([0-9][0-9])0?([0-9]+)0" "\\1.\\2" RAFTER_CUDA_VERSION "${version_line}")

message(STATUS "Kernels from ${RAFTER_NVCC}")
add_library(rafter_cuda_headers INTERFACE)
target_include_directories(rafter_cuda_headers SYSTEM INTERFACE
  "${RAFTER_CUDA_INCLUDE}" "${RAFTER_CUBLAS_INCLUDE}" "${RAFTER_CUPTI_INCLUDE}"
  "${RAFTER_NVTX_INCLUDE}" "${RAFTER_NVML_INCLUDE}" "${PROJECT_SOURCE_DIR}/src/gpu/cupti_shim")

# Machine code for each architecture that this compiler knows, and PTX for later ones.
execute_process(COMMAND "${RAFTER_NVCC}" --list-gpu-code OUTPUT_VARIABLE known_code)
set(RAFTER_ALL_TARGETS -gencode arch=compute_80,code=compute_80)
foreach(sm 75 80 86 89 90a 100 120)
  string(REPLACE "a" "" plain_sm "${sm}")
  if(known_code MATCHES "sm_${plain_sm}\n")
    list(APPEND RAFTER_ALL_TARGETS -gencode "arch=compute_${sm},code=sm_${sm}")
  endif()
endforeach()

# Compiles SOURCE for the -gencode options that follow. Each target's PTX is kept beside the fatbin,
# in ptx/, where the driver's double finds it.
function(rafter_fatbin source out_fatbin)
  get_filename_component(name "${source}" NAME_WE)
  set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
  file(GLOB headers "${PROJECT_SOURCE_DIR}/cuda/*.h" "${PROJECT_SOURCE_DIR}/cuda/*.cuh")
  add_custom_command(OUTPUT "${fatbin}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory ptx
    COMMAND "${PROJECT_SOURCE_DIR}/cmake/strict-nvcc" "${RAFTER_NVCC}" -fatbin -std=c++17
            -Werror all-warnings --keep --keep-dir ptx ${ARGN} "${source}" -o "${fatbin}"
    DEPENDS "${source}" ${headers}
    COMMENT "Compiling kernels in ${name}.cu"
    VERBATIM)
  set(${out_fatbin} "${fatbin}" PARENT_SCOPE)
endfunction()
