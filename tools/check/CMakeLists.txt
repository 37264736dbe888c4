# The programs of gpu-check's experiments. tools/bundle takes them; they are not installed.
file(GLOB sources CONFIGURE_DEPENDS experiments/*.c)
add_executable(experiments ${sources})
target_link_libraries(experiments PRIVATE rafter_bench rafter_cuda_headers)
# probe_sets.c takes each launch that bench would count, and counts it in its own ways.
target_link_options(experiments PRIVATE LINKER:--wrap=rf_measure)

add_library(call-order MODULE call_order.c)
target_link_libraries(call-order PRIVATE rafter_gpu rafter_cuda_headers)
target_link_options(call-order PRIVATE LINKER:--as-needed,--exclude-libs,ALL)

if(RAFTER_SANITIZE_THREADS OR NOT RAFTER_TESTS)
  set_target_properties(experiments call-order PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
