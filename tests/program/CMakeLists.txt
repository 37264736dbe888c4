file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(gpu_program ${sources})
target_include_directories(gpu_program PRIVATE ..)
target_link_libraries(gpu_program PRIVATE double_cuda rafter_cuda_headers m Threads::Threads ${CMAKE_DL_LIBS})
# An old-style RPATH would also steer the injected library's search to the doubles.
target_link_options(gpu_program PRIVATE LINKER:--enable-new-dtags)

add_library(kineto MODULE kineto/kineto.c)
target_link_libraries(kineto PRIVATE double_cupti rafter_cuda_headers)
target_compile_options(kineto PRIVATE -fvisibility=default)
target_compile_definitions(gpu_program PRIVATE KINETO_LIBRARY="$<TARGET_FILE:kineto>")
add_dependencies(gpu_program kineto)
