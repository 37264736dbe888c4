#include "render/distinct_names.h"
#include "support/support.h"

SUITE(names);

Test(names, a_long_name_loses_what_says_least_first)
{
    const char *const cases[][2] = {
        {"void ns::small<float>(float*, int)", "ns::small<float>(float*, int)"},
        {"void ns::scan<float>(float const*, float*, unsigned long, ns::Options<float>)",
         "ns::scan<float>"},
        {"void at::native::(anonymous namespace)::softmax_forward<at::native::Epilogue, "
         "c10::Half>(int)",
         "softmax_forward<at::native::Epilogue, c10::Half>"},
        {"void at::native::vectorized_kernel<4, at::native::CUDAFunctor_add<c10::BFloat16>, "
         "std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<c10::BFloat16>)",
         "vectorized_kernel<4, CUDAFunctor_add, array>"},
        {"sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64",
         "sm90_xmma_gemm_bf16bf16_bf16f32_f32_...e128x128x64"},
        {"void cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<a::B<2>, "
         "c::D>>>(T1::Params)",
         "device_kernel<...FlashAttnFwdSm90...>"},
        {"void at::elementwise_kernel<128, 4, at::gpu_kernel_impl<at::GeluImpl(at::Base&)::"
         "{lambda()#2}::operator()() const::{lambda(float)#1}>(at::Base&)::{lambda(int)#1}>(int)",
         "elementwise_kernel<...GeluImpl...>"},
        {"void at::vectorized_elementwise_kernel<(int)4, at::BinaryFunctor<float, "
         "at::MulFunctor<flo",
         "vectorized_elementwise_kernel<...MulFunctor...>"},
        {"std::enable_if<(((8)>(0))), void>::type ns::rms_norm<c10::Half, 8>(c10::Half*, long)",
         "ns::rms_norm<c10::Half, 8>"},
        {"void convolve<(unsigned int)1024, (int)128, (int)64, float, float, float, float, "
         "float>()",
         "convolve<1024, 128, 64, float, float, float, ...>"},
        {"))))))))))))))))))))))))))>>>>>>>>>>>>>>>>>>>>>>>>>>>)",
         "))))))))))))))))))))))))))>>>>>>>>>>...>>>>>>>>>>)"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const struct rf_shown shown = rf_name_shorten(cases[i][0], 50);
        cr_expect_str_eq(shown.text, cases[i][1]);
    }
}

Test(names, no_two_names_of_a_set_look_the_same_at_any_width)
{
    const char *const all[] = {
        "void at::vectorized_elementwise_kernel<4, at::FillFunctor<float>, at::Array<1>>(int)",
        "void at::vectorized_elementwise_kernel<4, at::FillFunctor<double>, at::Array<1>>(int)",
        "void tile<float, float, float, float, float, float, float, float, 0, 0>(float*)",
        "void tile<float, float, float, float, float, float, float, float, 0, 1>(float*)",
        "void tile<float, float, float, float, float, float, float, float, 1, 1>(float*)",
        "scan(float*, float*, float*, float*, float*, float*, float*)",
        "scan(float*, float*, float*, float*, float*, float*, float*, int)",
        "scan",
    };
    RF_AUTO(rf_names_free) struct rf_names names = {0};
    RF_EACH (name, all, RF_COUNT(all))
        rf_names_add(&names, *name);
    for (size_t width = 16; width < 100; width++) {
        RF_AUTO(rf_arena_free) struct rf_arena seen = {0};
        RF_EACH (name, all, RF_COUNT(all)) {
            const struct rf_shown shown = rf_names_show(&names, *name, width);
            cr_assert_leq(strlen(shown.text), width, "%s", shown.text);
            cr_assert(rf_arena_first_sight(&seen, shown.text), "%s", shown.text);
        }
    }
    const struct rf_shown shown = rf_names_show(&names, all[1], 32);
    cr_assert_str_eq(shown.text, "vectori...<FillFunctor> [double]");
}
