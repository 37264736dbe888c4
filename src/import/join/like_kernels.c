#include "import/join/like_kernels.h"

static struct rf_kernel_key key_of(const struct rf_like_kernels *likes, const struct rf_run *run,
                                   const struct rf_kernel *kernel)
{
    struct rf_kernel_key key = rf_kernel_key(kernel, likes->level);
    if (likes->level != RF_BY_NAME && run->device_count > 1)
        key.work = (uint64_t)fmin(rf_known_or(run->devices[kernel->device].index, 0), INT_MAX);
    return key;
}

struct rf_like_kernels rf_like_kernels_of(struct rf_kernel_span span, enum rf_key_level level)
{
    struct rf_like_kernels likes = {level, .lists.joins_sources = true};
    likes.items = rf_arena_alloc(&likes.lists.arena, (span.count + 1) * sizeof *likes.items);
    for (size_t i = span.count; likes.items && i-- > 0;) {
        struct rf_like_kernel **first = rf_kernel_map_at(
            &likes.lists, key_of(&likes, span.run, &span.kernels[i]), sizeof(void *));
        if (first) {
            likes.items[i] = (struct rf_like_kernel){&span.kernels[i], *first, false};
            *first = &likes.items[i];
        } else {
            likes.items = NULL;
        }
    }
    return likes;
}

void rf_like_kernels_free(struct rf_like_kernels *likes)
{
    rf_kernel_map_free(&likes->lists);
}

struct rf_like_kernel *rf_first_like(const struct rf_like_kernels *likes, const struct rf_run *run,
                                     const struct rf_kernel *kernel)
{
    struct rf_like_kernel **first = rf_kernel_map_find(&likes->lists, key_of(likes, run, kernel));
    return first ? *first : NULL;
}

size_t rf_drop_taken(const struct rf_like_kernels *likes, struct rf_kernel_span span)
{
    size_t kept = 0;
    for (size_t i = 0; i < span.count; i++)
        if (!likes->items || !likes->items[i].is_taken)
            span.kernels[kept++] = span.kernels[i];
    return kept;
}

static bool texts_differ(const char *a, const char *b)
{
    return *a && *b && strcmp(a, b) != 0;
}

bool rf_may_be_one_card(const struct rf_device *a, const struct rf_device *b)
{
    return !texts_differ(a->name, b->name) && !islessgreater(a->index, b->index) &&
           !texts_differ(a->compute_capability, b->compute_capability);
}

static const char *command_of(const struct rf_run *run, const struct rf_kernel *kernel)
{
    const char *command = kernel->process >= 0 ? run->processes[kernel->process].command : NULL;
    return command ? command : "";
}

/* Some forms have only the program's name, with no folder and no arguments. */
static bool is_program_of(const char *name, const char *command)
{
    const size_t length = strlen(name);
    if (length == 0 || strpbrk(name, "/\\"))
        return false;
    for (const char *at = command; (at = strstr(at, name)); at++)
        if (at > command && strchr("/\\", at[-1]) && strchr(" ", at[length]))
            return true;
    return false;
}

bool rf_may_share_origin(const struct rf_run *a_run, const struct rf_kernel *a,
                         const struct rf_run *b_run, const struct rf_kernel *b)
{
    const char *a_command = command_of(a_run, a);
    const char *b_command = command_of(b_run, b);
    return rf_may_be_one_card(&a_run->devices[a->device], &b_run->devices[b->device]) &&
           (!texts_differ(a_command, b_command) || is_program_of(a_command, b_command) ||
            is_program_of(b_command, a_command));
}
