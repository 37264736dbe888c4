/* A language model's prefill and decode, for each precision, weight size and batch. */
#include "report/model/prediction.h"
#include "report/section.h"

static const char csv_header[] =
    "variant,model,parameters,active_parameters,precision,unit,accumulate,weight_bits,kv_bits,gpus,"
    "batch,prompt,output,"
    "weight_bytes,kv_bytes,fits,largest_batch,ttft_s,tpot_s,latency_s,tokens_per_s,output_tokens_"
    "per_s,"
    "prefill_tokens_per_s,compute_bound_from_batch,even_routing_tpot_s,"
    "usual_least_tokens_per_s,usual_most_tokens_per_s,usual_least_ttft_s,usual_most_ttft_s,notes";

static const struct rf_old_column view[] = {
    {"variant", "Variant", RF_CELL_TEXT},
    {"weight_bytes", "Weights", RF_CELL_BYTES},
    {"kv_bytes", "KV cache", RF_CELL_BYTES},
    {"fits", "Fits", RF_CELL_TEXT},
    {"largest_batch", "Most batch", RF_CELL_COUNT},
    {"ttft_s", "First token", RF_CELL_SECONDS},
    {"tpot_s", "Per token", RF_CELL_SECONDS},
    {"latency_s", "Latency", RF_CELL_SECONDS},
    {"tokens_per_s", "Tokens/s", RF_CELL_RATIO},
    {"compute_bound_from_batch", "Ridge batch", RF_CELL_COUNT},
    {0},
};

static const struct rf_table_layout bounds = {
    .key = "llm",
    .title = "Bounds (tokens/s is in decode, of all sequences)",
    .csv_header = csv_header,
    .old_view = view,
    .place = RF_BEFORE_CHART,
};

static const struct rf_old_column outlook_view[] = {
    {"variant", "Variant", RF_CELL_TEXT},
    {"tokens_per_s", "Tokens/s", RF_CELL_RATIO},
    {"ttft_s", "First token", RF_CELL_SECONDS},
    {"usual_least_tokens_per_s", "Usual, from", RF_CELL_RATIO},
    {"usual_most_tokens_per_s", "To", RF_CELL_RATIO},
    {"usual_least_ttft_s", "First token, from", RF_CELL_SECONDS},
    {"usual_most_ttft_s", "To", RF_CELL_SECONDS},
    {"caveat", "Caveat", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout outlook = {
    .key = "outlook",
    .title = "What to expect",
    .csv_header = csv_header,
    .old_view = outlook_view,
    .place = RF_IN_SUMMARY,
    .sentence =
        "{variant}[ {caveat}]: at most {tokens_per_s} tokens/s, and at least {ttft_s} to the first "
        "token."
        "[ At the shares of the bound that published engines reach, that is "
        "{usual_least_tokens_per_s} to "
        "{usual_most_tokens_per_s} tokens/s, and {usual_least_ttft_s} to {usual_most_ttft_s}.]",
};

static const struct rf_old_column operator_view[] = {
    {"operator", "Operator", RF_CELL_TEXT},      {"phase", "Step", RF_CELL_TEXT},
    {"ops", "Operations", RF_CELL_AMOUNT},       {"share_of_ops", "Share", RF_CELL_FRACTION},
    {"dram_bytes", "DRAM", RF_CELL_BYTES},       {"share_of_bytes", "Share", RF_CELL_FRACTION},
    {"intensity", "op/byte", RF_CELL_RATIO},     {"bound", "Bound", RF_CELL_TEXT},
    {"floor_s", "Floor alone", RF_CELL_SECONDS}, {0},
};

static const struct rf_table_layout operators = {
    .key = "operators",
    .title = "One step of the first variant, by operator, on all cards together",
    .csv_header =
        "variant,phase,operator,ops,share_of_ops,dram_bytes,share_of_bytes,intensity,bound,floor_s",
    .old_view = operator_view,
};

struct variant {
    struct rf_prediction *prediction;
    struct rf_serving serving;
    enum rf_path path;
    struct rf_machine card;
    double ridge_batch;
    char name[96];
    bool is_first;
};

static void add_step(const struct variant *v, const char *phase, struct rf_step step, double count)
{
    const double gpus = v->serving.gpus;
    char name[128];
    rf_format(name, sizeof name, "%s %s", phase, v->name);
    rf_prediction_add_kernel(
        v->prediction, name, v->path,
        (struct rf_cost){count * step.whole.ops / gpus, count * step.whole.bytes / gpus}, count);
    for (int op = 0; op < RF_OPERATOR_COUNT; op++) {
        const struct rf_cost cost = step.operators[op];
        if (cost.ops == 0)
            continue;
        const struct rf_row row = rf_document_row(&v->prediction->document, &operators);
        rf_row_text(row, "variant", v->name);
        rf_row_text(row, "phase", phase);
        rf_row_text(row, "operator", rf_operator_names[op]);
        rf_row_number(row, "ops", cost.ops);
        rf_row_number(row, "share_of_ops", cost.ops / step.whole.ops);
        rf_row_number(row, "dram_bytes", cost.bytes);
        rf_row_number(row, "share_of_bytes", cost.bytes / step.whole.bytes);
        rf_row_number(row, "intensity", rf_ratio(cost.ops, cost.bytes));
        rf_row_text(row, "bound", rf_is_compute_bound(cost, v->card) ? "compute" : "dram");
        rf_row_number(row, "floor_s", rf_floor_s(cost, v->card) / gpus);
        if (!v->is_first)
            rf_row_hide(row);
    }
}

static void describe_request(struct rf_row row, const struct variant *v)
{
    const struct rf_serving *s = &v->serving;
    const struct rf_weights weights = rf_weights_of(s->model);
    rf_row_text(row, "variant", v->name);
    rf_row_text(row, "model", s->model->name);
    rf_row_number(row, "parameters", weights.total);
    rf_row_number(row, "active_parameters", weights.active);
    rf_row_path(row, v->path);
    rf_row_number(row, "weight_bits", s->weight_bits);
    rf_row_number(row, "kv_bits", s->kv_bits);
    rf_row_number(row, "gpus", s->gpus);
    rf_row_number(row, "batch", s->batch);
    rf_row_number(row, "prompt", s->prompt);
    rf_row_number(row, "output", s->output);
}

static void describe_fit(struct rf_row row, const struct variant *v,
                         const struct rf_serving_bound *bound)
{
    const double needed_bytes = bound->weight_bytes + bound->kv_bytes;
    rf_row_number(row, "weight_bytes", bound->weight_bytes);
    rf_row_number(row, "kv_bytes", v->serving.model->layers > 0 ? bound->kv_bytes : RF_UNKNOWN);
    rf_row_number(row, "largest_batch", rf_largest_batch(&v->serving, v->card));
    if (!rf_is_known(v->card.memory_bytes))
        return;
    rf_row_flag(row, "fits", bound->fits);
    if (bound->fits)
        return;
    rf_row_text(row, "caveat", "DOES NOT FIT. If it did");
    rf_row_note(row, "it needs %.1f GiB, which is the memory of %.0f such cards",
                needed_bytes / 0x1p30, ceil(needed_bytes / v->card.memory_bytes));
}

static void describe_usual(struct rf_row row, const struct variant *v)
{
    const struct rf_machine paper = rf_machine_on_paper(&v->prediction->roofs.spec, v->path);
    if (!(paper.ops_per_s > 0 && paper.bytes_per_s > 0))
        return;
    const struct rf_serving_bound bound = rf_serving_bound(&v->serving, paper);
    rf_row_number(row, "usual_least_tokens_per_s", RF_LEAST_SHARE_OF_DECODE * bound.tokens_per_s);
    rf_row_number(row, "usual_most_tokens_per_s", RF_MOST_SHARE_OF_DECODE * bound.tokens_per_s);
    rf_row_number(row, "usual_least_ttft_s", bound.ttft_s / RF_MOST_SHARE_OF_PREFILL);
    rf_row_number(row, "usual_most_ttft_s", bound.ttft_s / RF_LEAST_SHARE_OF_PREFILL);
}

static void describe_routing(struct rf_row row, const struct variant *v)
{
    struct rf_serving even = v->serving;
    even.routes_evenly = true;
    if (even.model->experts == 0 || even.batch == 1)
        return;
    const struct rf_serving_bound bound = rf_serving_bound(&even, v->card);
    rf_row_number(row, "even_routing_tpot_s", bound.tpot_s);
    rf_row_note(row,
                "the bound lets a step's tokens all pick the same experts; spread evenly, they "
                "give at most %.1f tokens/s",
                bound.tokens_per_s);
}

static void add_variant(struct variant v, bool has_outlook)
{
    const struct rf_serving *s = &v.serving;
    const struct rf_serving_bound bound = rf_serving_bound(s, v.card);
    rf_format(v.name, sizeof v.name, "%s w%g kv%g b%.0f", rf_paths[v.path].precision,
              s->weight_bits, s->kv_bits, s->batch);
    v.is_first = json_object_size(v.prediction->document.top) == 0;
    const struct rf_row row = rf_document_row(&v.prediction->document, &bounds);
    describe_request(row, &v);
    describe_fit(row, &v, &bound);
    rf_row_number(row, "ttft_s", bound.ttft_s);
    rf_row_number(row, "tpot_s", bound.tpot_s);
    rf_row_number(row, "latency_s", bound.latency_s);
    rf_row_number(row, "tokens_per_s", bound.tokens_per_s);
    rf_row_number(row, "output_tokens_per_s", s->batch * s->output / bound.latency_s);
    rf_row_number(row, "prefill_tokens_per_s", s->batch * s->prompt / bound.ttft_s);
    rf_row_number(row, "compute_bound_from_batch", v.ridge_batch);
    describe_usual(row, &v);
    describe_routing(row, &v);
    rf_row_feature(row);
    if (has_outlook)
        rf_row_repeat(row, &outlook);
    add_step(&v, "prefill", rf_prefill_step(s), 1);
    if (rf_decode_steps(s) > 0)
        add_step(&v, "decode", rf_mean_decode_step(s), rf_decode_steps(s));
}

static void add_batches(struct variant v, bool sweeps)
{
    const double most_swept = 4096;
    const double largest = fmax(rf_largest_batch(&v.serving, v.card), 1);
    v.ridge_batch = rf_decode_ridge_batch(&v.serving, v.card);
    for (int power = 0; sweeps && ldexp(1, power) < fmin(largest, most_swept); power++) {
        v.serving.batch = ldexp(1, power);
        add_variant(v, false);
    }
    if (sweeps || v.serving.batch == 0)
        v.serving.batch = largest;
    add_variant(v, true);
}

void rf_predict_llm(struct rf_prediction *p, const struct rf_llm_request *request)
{
    const struct rf_serving *serving = &request->serving;
    rf_describe_model(&p->document, serving->model);
    rf_document_fact(&p->document, "Load", "%.0f tokens in and %.0f out, on %.0f card%s",
                     serving->prompt, serving->output, serving->gpus, serving->gpus > 1 ? "s" : "");
    for (size_t i = 0; i < p->path_count; i++) {
        const double bits = rf_path_bits(p->paths[i]);
        struct variant v = {.prediction = p,
                            .serving = *serving,
                            .path = p->paths[i],
                            .card = rf_machine_of(&p->roofs, p->paths[i])};
        v.serving.kv_bits = serving->kv_bits > 0 ? serving->kv_bits : bits;
        for (size_t w = 0; w == 0 || w < request->weight_size_count; w++) {
            v.serving.weight_bits = request->weight_size_count > 0 ? request->weight_bits[w] : bits;
            add_batches(v, request->sweeps_batch);
        }
    }
    if (serving->gpus > 1)
        rf_document_note(&p->document, "Cards add up linearly here, and communication is free. The "
                                       "kernels are one card's share.");
    if (serving->model->layers == 0)
        rf_document_note(&p->document,
                         "With only --params, attention and the KV cache are left out.");
}
