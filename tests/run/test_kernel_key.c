#include "run/kernel_key.h"
#include "support/support.h"

static bool are_same(struct rf_kernel_key a, struct rf_kernel_key b, bool joins_sources)
{
    struct rf_kernel_map map = {.joins_sources = joins_sources};
    const void *first = rf_kernel_map_at(&map, a, 1);
    const bool is_found = rf_kernel_map_find(&map, b) == first;
    cr_assert_eq(rf_kernel_map_at(&map, b, 1) == first, is_found);
    rf_kernel_map_free(&map);
    return is_found;
}

static bool names_match(const char *a, const char *b, bool joins_sources)
{
    return are_same((struct rf_kernel_key){.name = a}, (struct rf_kernel_key){.name = b},
                    joins_sources);
}

Test(kernel_key, spaces_and_void_make_no_difference_only_between_sources)
{
    static const char *const spellings[][2] = {
        {"void k<1, 2>(float const *, int)", "k<1,2>(float const*,int)"},
        {"k<(unsigned int)64, (a::E)1>(int)", "k<64,1>(int)"},
        {"k<a<b> >", "k<a<b>>"},
        {" k(unsigned  int) ", "k(unsigned int)"},
    };
    for (size_t i = 0; i < RF_COUNT(spellings); i++) {
        cr_assert(names_match(spellings[i][0], spellings[i][1], true), "%s", spellings[i][0]);
        cr_assert_not(names_match(spellings[i][0], spellings[i][1], false), "%s", spellings[i][0]);
    }
}

Test(kernel_key, namespaces_count_unless_they_are_ignored)
{
    static const char *const spellings[][2] = {
        {"void at::native::k<at::F<int>::P>(const at::T &)", "k<F<int>::P>(const T&)"},
        {"a::<unnamed>::j(const <unnamed>::T)", "unnamed>::j(const T)"},
        {"(anonymous namespace)::i<b::(anonymous namespace)::T>", "i<anonymous namespace)::T>"},
    };
    RF_AUTO(rf_kernel_map_free)
    struct rf_kernel_map map = {.joins_sources = true, .ignores_namespaces = true};
    RF_EACH (pair, spellings, RF_COUNT(spellings)) {
        cr_assert_not(names_match((*pair)[0], (*pair)[1], true), "%s", (*pair)[0]);
        const struct rf_kernel_key other = {.name = (*pair)[1]};
        cr_assert_null(rf_kernel_map_find(&map, other));
        const void *value = rf_kernel_map_at(&map, (struct rf_kernel_key){.name = (*pair)[0]}, 1);
        cr_assert_eq(rf_kernel_map_find(&map, other), value, "%s", (*pair)[0]);
    }
}

Test(kernel_key, a_space_between_two_words_always_counts)
{
    cr_assert_not(names_match("gemm 1 11", "gemm 11 1", true));
    cr_assert_not(names_match("void_fill", "_fill", true));
    cr_assert_not(names_match("k", "k2", true));
}

Test(kernel_key, each_level_tells_more_kernels_apart)
{
    const struct rf_kernel k = {.name = "k", .grid = "1,1,1", .shared_bytes = RF_UNKNOWN};
    const struct {
        struct rf_kernel other;
        int last_same_level;
    } cases[] = {
        {{.name = "k", .grid = "1,1,1", .block = "", .shared_bytes = RF_UNKNOWN}, RF_BY_WORK},
        {{.name = "k", .grid = "1,1,1", .shared_bytes = 0}, RF_BY_SHAPE},
        {{.name = "k", .grid = "1,1,1", .shared_bytes = RF_UNKNOWN, .device = 1}, RF_BY_SHAPE},
        {{.name = "k", .grid = "1,1,1", .shared_bytes = RF_UNKNOWN, .process = 1}, RF_BY_SHAPE},
        {{.name = "k", .grid = "2,1,1"}, RF_BY_NAME},
        {{.name = "k", .block = "1,1,1"}, RF_BY_NAME},
        {{.name = "j", .grid = "1,1,1"}, -1},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        for (int level = RF_BY_NAME; level <= RF_BY_WORK; level++)
            cr_assert_eq(
                are_same(rf_kernel_key(&k, level), rf_kernel_key(&cases[i].other, level), false),
                level <= cases[i].last_same_level, "case %zu, level %d", i, level);
}

Test(kernel_key, texts_of_work_part_keys_and_do_not_run_together)
{
    const struct rf_kernel_key key = {.name = "k"};
    cr_assert(are_same(rf_kernel_key_with(key, "ab"), rf_kernel_key_with(key, "ab"), false));
    cr_assert_not(are_same(rf_kernel_key_with(key, ""), key, false));
    cr_assert_not(are_same(rf_kernel_key_with(rf_kernel_key_with(key, "a"), "b"),
                           rf_kernel_key_with(key, "ab"), false));
}
