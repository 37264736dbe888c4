#include "render/user_text.h"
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
         "softmax_forward<Epilogue, Half>"},
        {"void at::native::vectorized_kernel<4, at::native::CUDAFunctor_add<c10::BFloat16>, "
         "std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<c10::BFloat16>)",
         "vectorized_kernel<4, CUDAFunctor_add, array>"},
        {"sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64",
         "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesi..."},
        {"))))))))))))))))))))))))))>>>>>>>>>>>>>>>>>>>>>>>>>>>)",
         "))))))))))))))))))))))))))>>>>>>>>>>>>>>>>>>>>>..."},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const struct rf_shown shown = rf_name_shorten(cases[i][0], 50);
        cr_expect_str_eq(shown.text, cases[i][1]);
    }
}
