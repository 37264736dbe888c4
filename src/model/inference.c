#include "model/inference.h"

enum { MOST_DECODE_PIECES = 256 };

static double prompt_of(const struct rf_serving *s)
{
    return fmax(s->prompt, 1);
}

double rf_decode_steps(const struct rf_serving *s)
{
    return fmax(s->output - 1, 0);
}

/* The tokens that one sequence's cache holds, summed over the layers. */
static double cached_tokens(const struct rf_transformer *m, double context)
{
    return (m->layers - m->windowed_layers) * context +
           m->windowed_layers * fmin(context, m->window);
}

static double cache_bytes(const struct rf_serving *s, double context)
{
    const struct rf_transformer *m = s->model;
    const double values =
        m->kv_rank > 0 ? m->kv_rank + m->rope_dim : m->kv_heads * (m->head_dim + m->value_dim);
    return s->batch * cached_tokens(m, context) * values * s->kv_bits / 8;
}

/* How many times one token's experts the whole step reads. */
static double expert_reads(const struct rf_serving *s, double tokens)
{
    if (!s->routes_evenly || s->model->experts == 0)
        return 1;
    const double share = s->model->active_experts / s->model->experts;
    return (1 - pow(1 - share, tokens)) / share;
}

/* Only each sequence's last token goes through the output head. */
static struct rf_step step_of(const struct rf_serving *s, double tokens, struct rf_cost attention)
{
    const struct rf_weights weights = rf_weights_of(s->model);
    struct rf_step step = {0};
    for (int op = 0; op < RF_OPERATOR_COUNT; op++) {
        const struct rf_cost matmul = {
            .ops = 2 * weights.matmul[op] * (op == RF_HEAD ? s->batch : tokens),
            .bytes = weights.matmul[op] * s->weight_bits / 8 *
                     (op == RF_EXPERTS ? expert_reads(s, tokens) : 1),
        };
        step.operators[op] = op == RF_ATTENTION ? attention : matmul;
        step.whole.ops += step.operators[op].ops;
        step.whole.bytes += step.operators[op].bytes;
    }
    return step;
}

struct rf_step rf_prefill_step(const struct rf_serving *s)
{
    const struct rf_transformer *m = s->model;
    const double prompt = prompt_of(s);
    const double pairs = rf_causal_pairs(m, prompt);
    const struct rf_cost attention = {
        s->batch * pairs * 2 * m->heads * (m->head_dim + m->value_dim), cache_bytes(s, prompt)};
    return step_of(s, s->batch * prompt, attention);
}

static struct rf_step decode_step(const struct rf_serving *s, double context)
{
    const struct rf_transformer *m = s->model;
    /* A latent cache is attended to as it is, without expanding it. */
    const double width = m->kv_rank > 0 ? 2 * m->kv_rank + m->rope_dim : m->head_dim + m->value_dim;
    const struct rf_cost attention = {s->batch * cached_tokens(m, context) * 2 * m->heads * width,
                                      cache_bytes(s, context)};
    return step_of(s, s->batch, attention);
}

/* Long outputs are cut into equal pieces. Costs are linear within one, but at a window's edge. */
static int piece_count(const struct rf_serving *s)
{
    return (int)fmin(fmax(rf_decode_steps(s), 1), MOST_DECODE_PIECES);
}

static struct rf_step step_amid_piece(const struct rf_serving *s, int piece)
{
    const double length = fmax(rf_decode_steps(s), 1) / piece_count(s);
    return decode_step(s, prompt_of(s) + 0.5 + (piece + 0.5) * length);
}

static void add_share(struct rf_cost *total, struct rf_cost cost, double pieces)
{
    total->ops += cost.ops / pieces;
    total->bytes += cost.bytes / pieces;
}

struct rf_step rf_mean_decode_step(const struct rf_serving *s)
{
    struct rf_step mean = {0};
    for (int piece = 0; piece < piece_count(s); piece++) {
        const struct rf_step step = step_amid_piece(s, piece);
        add_share(&mean.whole, step.whole, piece_count(s));
        for (int op = 0; op < RF_OPERATOR_COUNT; op++)
            add_share(&mean.operators[op], step.operators[op], piece_count(s));
    }
    return mean;
}

struct rf_serving_bound rf_serving_bound(const struct rf_serving *s, struct rf_machine card)
{
    struct rf_serving_bound bound = {
        .ttft_s = rf_floor_s(rf_prefill_step(s).whole, card) / s->gpus,
        .weight_bytes = rf_weights_of(s->model).total * s->weight_bits / 8,
        .kv_bytes = cache_bytes(s, prompt_of(s) + rf_decode_steps(s)),
    };
    for (int piece = 0; piece < piece_count(s); piece++)
        bound.tpot_s +=
            rf_floor_s(step_amid_piece(s, piece).whole, card) / s->gpus / piece_count(s);
    bound.latency_s = bound.ttft_s + rf_decode_steps(s) * bound.tpot_s;
    bound.tokens_per_s = s->batch / bound.tpot_s;
    bound.output_tokens_per_s = s->batch * s->output / bound.latency_s;
    bound.prefill_tokens_per_s = s->batch * s->prompt / bound.ttft_s;
    bound.fits = !(bound.weight_bytes + bound.kv_bytes > s->gpus * card.memory_bytes);
    return bound;
}

struct rf_usual_serving rf_usual_serving(const struct rf_serving *serving, struct rf_machine paper)
{
    if (!(paper.ops_per_s > 0 && paper.bytes_per_s > 0))
        return (struct rf_usual_serving){RF_UNKNOWN, RF_UNKNOWN, RF_UNKNOWN, RF_UNKNOWN};
    const struct rf_serving_bound bound = rf_serving_bound(serving, paper);
    return (struct rf_usual_serving){
        RF_LEAST_SHARE_OF_DECODE * bound.tokens_per_s, RF_MOST_SHARE_OF_DECODE * bound.tokens_per_s,
        bound.ttft_s / RF_MOST_SHARE_OF_PREFILL, bound.ttft_s / RF_LEAST_SHARE_OF_PREFILL};
}

struct rf_operator_share rf_operator_share(const struct rf_step *step, enum rf_operator op,
                                           struct rf_machine card, double gpus)
{
    const struct rf_cost cost = step->operators[op];
    return (struct rf_operator_share){
        cost, cost.ops / step->whole.ops, cost.bytes / step->whole.bytes,
        rf_ratio(cost.ops, cost.bytes), rf_floor_s(cost, card) / gpus};
}

double rf_largest_batch(const struct rf_serving *serving, struct rf_machine card)
{
    struct rf_serving one = *serving;
    one.batch = 1;
    const struct rf_serving_bound bound = rf_serving_bound(&one, card);
    const double batch =
        floor(rf_ratio(one.gpus * card.memory_bytes - bound.weight_bytes, bound.kv_bytes));
    return batch < 0 ? 0 : batch;
}

static struct rf_cost decode_cost_at(double batch, const void *subject)
{
    struct rf_serving serving = *(const struct rf_serving *)subject;
    serving.batch = batch;
    return rf_mean_decode_step(&serving).whole;
}

double rf_decode_ridge_batch(const struct rf_serving *serving, struct rf_machine card)
{
    return rf_ridge_size(decode_cost_at, serving, card);
}
