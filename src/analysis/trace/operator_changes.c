#include "analysis/trace/operator_changes.h"

#include "model/operators/operators.h"
#include "run/kernel_key.h"
#include "text/words.h"

/* Each is tried for the operators that the one before left unpaired. */
enum likeness { SAME_ARGUMENTS, SAME_SIZES, SAME_NAME, LIKENESS_COUNT };

/* A row of one trace's operators, or one of its kernels. */
struct item {
    int which;
    const struct rf_operator *o;
    const char *name; /* the operator's; NULL if it goes by `kernel` */
    const char *kernel;
    enum rf_work_kind kind;
    double calls;
    struct rf_work_sum sum;
    struct pool *pool;
    struct family *family;
    bool is_paired;
};

/* The items that are alike. */
struct pool {
    struct rf_operator_change change;
    bool is_listed;
};

/* The items of one name. */
struct family {
    bool has_lone_pool;
};

struct items {
    struct rf_arena arena;
    struct item *items;
    size_t count;
};

static void free_items(struct items *list)
{
    rf_arena_free(&list->arena);
}

static void list_items(struct items *list, const struct rf_step_figures *f, int which,
                       bool is_by_kernel)
{
    const struct rf_run_work *work = f->work;
    struct item *rows = rf_arena_alloc(&list->arena, work->operator_count * sizeof *rows);
    for (size_t i = 0; rows && i < work->run->kernel_count; i++) {
        const int row = work->kernels[i].operator_row;
        const struct rf_work_sum *sum = &f->kernels[i];
        rf_work_sum_add(&rows[row].sum, sum);
        if (is_by_kernel && sum->launches > 0)
            RF_REPUSH(&list->arena, list->items, list->count,
                      (struct item){which, &work->operators[row], NULL, work->run->kernels[i].name,
                                    work->kernels[i].kind, sum->launches, .sum = *sum});
    }
    for (size_t i = 0; rows && !is_by_kernel && i < work->operator_count; i++) {
        const struct rf_operator *o = &work->operators[i];
        if (rows[i].sum.launches > 0)
            RF_REPUSH(&list->arena, list->items, list->count,
                      (struct item){which, o, o->name, o->kernel_name, o->kind, f->calls[i],
                                    .sum = rows[i].sum});
    }
}

static struct rf_kernel_key key_of(const struct item *item, enum likeness likeness,
                                   struct rf_arena *arena)
{
    struct rf_kernel_key key = {item->name ? item->name : item->kernel, .device = !item->name};
    const char *shapes = item->name ? item->o->shapes : NULL;
    if (shapes && likeness == SAME_ARGUMENTS) {
        key.grid = shapes;
        key.process = item->o->path;
    } else if (shapes && likeness == SAME_SIZES) {
        key.grid = rf_arena_shared_text(arena, rf_short_shapes(item->name, shapes).text);
    }
    return key;
}

static void add_item(struct rf_operator_change *c, const struct item *item)
{
    struct rf_operator_side *side = &c->sides[item->which];
    const struct rf_operator *o = item->o;
    const char *shapes = item->name ? o->shapes : NULL;
    const bool is_first = side->shape_count++ == 0;
    side->shapes = is_first || rf_compare_texts(side->shapes, shapes) == 0 ? shapes : NULL;
    side->precision =
        is_first || rf_compare_texts(side->precision, o->precision) == 0 ? o->precision : NULL;
    side->path = is_first || side->path == o->path ? o->path : RF_NO_PATH;
    side->calls += item->calls;
    side->has_coarse_clock |= o->doubt == RF_COARSE_CLOCK;
    side->has_unsure_bytes |= o->doubt == RF_MAY_MOVE_LESS;
    rf_work_sum_add(&side->sum, &item->sum);
    if (!is_first && item->sum.seconds <= side->longest_s)
        return;
    /* The later trace's items come last, so it names the row. */
    side->longest = o;
    side->longest_s = item->sum.seconds;
    c->name = item->name;
    c->kernel = item->kernel;
    c->kind = item->kind;
}

static bool has_both(const struct rf_operator_change *c)
{
    return c->sides[RF_BEFORE].longest && c->sides[RF_AFTER].longest;
}

/* Where a shape came or went, one that gained or lost calls may have traded them with it. */
static bool is_settled(const struct item *item, enum likeness likeness)
{
    const struct rf_operator_change *c = &item->pool->change;
    const double calls = c->sides[RF_AFTER].calls / c->sides[RF_BEFORE].calls;
    return likeness == SAME_NAME ||
           (has_both(c) && !(item->family->has_lone_pool && fabs(calls - 1) > 0.01));
}

static void conclude_side(struct rf_operator_side *side)
{
    const bool is_known = side->sum.known_s >= 0.99 * side->sum.seconds;
    const double timed_s = side->has_coarse_clock ? RF_UNKNOWN : side->sum.seconds;
    side->path = side->longest ? side->path : RF_NO_PATH;
    side->ops = is_known ? rf_work_sum_ops(&side->sum) : RF_UNKNOWN;
    side->bytes = is_known ? rf_work_sum_bytes(&side->sum) : RF_UNKNOWN;
    side->intensity = rf_ratio(side->ops, side->bytes);
    side->ops_per_s = rf_ratio(side->ops, timed_s);
    side->bytes_per_s = side->has_unsure_bytes ? RF_UNKNOWN : rf_ratio(side->bytes, timed_s);
}

/* Time is calls x work per call / rate, and the three are changed in that order. */
static void explain(struct rf_operator_change *c)
{
    const struct rf_operator_side *before = &c->sides[RF_BEFORE];
    const struct rf_operator_side *after = &c->sides[RF_AFTER];
    const double calls = rf_ratio(after->calls, before->calls);
    double work = c->counts_bytes ? after->bytes / before->bytes : after->ops / before->ops;
    c->work_change_pct = 100 * (work / calls - 1);
    /* A collective's time is also waiting, so it tells no rate. */
    if (!rf_is_known(work) && c->kind != RF_COMMUNICATION_WORK && before->shapes &&
        rf_compare_texts(before->shapes, after->shapes) == 0)
        work = calls;
    c->rate_change_pct = 100 * (rf_ratio(work * before->sum.seconds, after->sum.seconds) - 1);
    c->by_calls_s = (calls - 1) * before->sum.seconds;
    c->by_work_s = (work - calls) * before->sum.seconds;
    c->by_rate_s = c->change_s - c->by_calls_s - c->by_work_s;
    const double untold_s = rf_is_known(work) ? RF_UNKNOWN : c->change_s - c->by_calls_s;
    const double parts_s[] = {c->by_calls_s, c->by_work_s, c->by_rate_s, untold_s};
    double most_s = 0;
    for (int i = 0; i < (int)RF_COUNT(parts_s) && c->status != RF_CHANGE_SAME; i++)
        if (parts_s[i] * c->change_s > 0 && fabs(parts_s[i]) > most_s) {
            most_s = fabs(parts_s[i]);
            c->cause = 2 * i + (c->change_s < 0);
        }
}

static struct rf_operator_change conclude(struct rf_operator_change c, enum likeness likeness)
{
    RF_EACH (side, c.sides, 2)
        conclude_side(side);
    const struct rf_operator_side *before = &c.sides[RF_BEFORE];
    const struct rf_operator_side *after = &c.sides[RF_AFTER];
    c.status = after->longest ? RF_CHANGE_ADDED : RF_CHANGE_REMOVED;
    c.cause = RF_NO_CAUSE;
    c.counts_bytes = !rf_is_known(before->ops) && !rf_is_known(after->ops);
    c.change_s = after->sum.seconds - before->sum.seconds;
    c.change_pct = c.work_change_pct = c.rate_change_pct = RF_UNKNOWN;
    c.by_calls_s = c.by_work_s = c.by_rate_s = RF_UNKNOWN;
    if (!has_both(&c))
        return c;
    c.has_other_shapes = likeness != SAME_ARGUMENTS && c.kind != RF_COMMUNICATION_WORK &&
                         before->longest->shapes && after->longest->shapes;
    c.change_pct = rf_percent(c.change_s, before->sum.seconds);
    c.status = rf_status_of_times(before->sum.seconds, after->sum.seconds,
                                  fmin(before->sum.launches, after->sum.launches));
    explain(&c);
    return c;
}

static void pair_by(enum likeness likeness, struct items *list, struct rf_arena *arena,
                    struct rf_operator_changes *out)
{
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map pools = {.joins_sources = true};
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map families = {.joins_sources = true};
    RF_EACH (item, list->items, list->count) {
        if (item->is_paired)
            continue;
        item->pool =
            rf_kernel_map_at(&pools, key_of(item, likeness, &list->arena), sizeof *item->pool);
        item->family = rf_kernel_map_at(&families, key_of(item, SAME_NAME, &list->arena),
                                        sizeof *item->family);
        if (!item->pool || !item->family) {
            arena->exhausted = true;
            return;
        }
        add_item(&item->pool->change, item);
    }
    RF_EACH (item, list->items, list->count)
        if (!item->is_paired)
            item->family->has_lone_pool |= !has_both(&item->pool->change);
    RF_EACH (item, list->items, list->count) {
        if (item->is_paired || !is_settled(item, likeness))
            continue;
        if (!item->pool->is_listed)
            RF_REPUSH(arena, out->items, out->count, conclude(item->pool->change, likeness));
        item->is_paired = item->pool->is_listed = true;
    }
}

static int by_movement(const void *left, const void *right)
{
    const struct rf_operator_change *a = left;
    const struct rf_operator_change *b = right;
    const bool is_steady = a->status == RF_CHANGE_SAME;
    if (is_steady != (b->status == RF_CHANGE_SAME))
        return is_steady ? 1 : -1;
    const int order =
        is_steady ? RF_COMPARE(b->sides[RF_AFTER].sum.seconds, a->sides[RF_AFTER].sum.seconds)
                  : RF_COMPARE(fabs(b->change_s), fabs(a->change_s));
    return order ? order : strcmp(a->name ? a->name : a->kernel, b->name ? b->name : b->kernel);
}

struct rf_operator_changes rf_operator_changes_of(const struct rf_step_figures sides[2],
                                                  struct rf_arena *arena)
{
    struct rf_operator_changes out = {0};
    RF_EACH (side, sides, 2)
        out.is_by_kernel |= side->in_operators_s < side->all.seconds / 2;
    RF_AUTO(free_items) struct items list = {0};
    for (int which = RF_BEFORE; which <= RF_AFTER; which++)
        list_items(&list, &sides[which], which, out.is_by_kernel);
    for (int likeness = 0; likeness < LIKENESS_COUNT && !arena->exhausted; likeness++)
        pair_by(likeness, &list, arena, &out);
    arena->exhausted |= list.arena.exhausted;
    if (out.count > 0)
        qsort(out.items, out.count, sizeof *out.items, by_movement);
    return out;
}
