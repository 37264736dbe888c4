/* Where NVIDIA's libraries are looked for. */
#include "support/support.h"

SUITE(library_search);

static struct ran bench_under_root(void)
{
    return shell("DOUBLE_PROFILE=%s/profiles/devices/t4.json DOUBLE_ROOT=$PWD/root "
                 "LD_PRELOAD=\"$LD_PRELOAD %s/tests/doubles/libother_root.so\" "
                 "%s bench --only dram.read --time-only -o run.json",
                 SOURCE_DIR, BUILD_DIR, RAFTER);
}

Test(library_search, the_driver_and_nvml_are_found_where_a_container_mounts_them)
{
    if (strstr(shell("/sbin/ldconfig -p").out, "libcuda.so.1"))
        cr_skip_test("the real driver comes first on this machine");
    assert_refused(bench_under_root(), 3, "install NVIDIA's driver");
    shell("mkdir -p root/usr/local/nvidia/lib64 && cd root/usr/local/nvidia/lib64 && "
          "ln -s %s/tests/doubles/libcuda.so.1 %s/tests/doubles/libnvidia-ml.so.1 .",
          BUILD_DIR, BUILD_DIR);
    const struct ran ran = bench_under_root();
    assert_exit(ran, 0);
    assert_contains(ran.out, "driver TEST DOUBLE"); /* which only NVML tells */
}

static struct ran bench_with(const char *settings)
{
    return shell(
        "DOUBLE_PROFILE=%s/profiles/devices/t4.json LD_LIBRARY_PATH=$PWD/old:$PWD/driver "
        "CUDA_HOME=$PWD/toolkit %s %s bench --quick --time-only --only gemm.fp16 -o run.json",
        SOURCE_DIR, settings, RAFTER);
}

Test(library_search, a_copy_that_is_too_old_is_passed_over_unless_it_was_named)
{
    shell("mkdir -p old driver toolkit/lib && doubles=%s/tests/doubles && "
          "ln -s $doubles/libcuda.so.1 driver && ln -s $doubles/libcublasLt.so.13 toolkit/lib && "
          "ln -s $doubles/libhost_name.so old/libcublasLt.so.13",
          BUILD_DIR);
    const struct ran ran = bench_with("");
    assert_exit(ran, 0);
    const struct ran named = bench_with("RAFTER_CUDA_LIBS=$PWD/old");
    assert_exit(named, 3);
    assert_contains(named.err, "cuBLASLt is too old");
}
