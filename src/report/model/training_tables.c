/* A training throughput as operations and MFU, and how it scales with data parallelism. */
#include "report/model/prediction.h"
#include "report/section.h"

static const struct rf_old_column view[] = {
    {"convention", "Convention", RF_CELL_TEXT},
    {"flop_per_token", "FLOP per token", RF_CELL_AMOUNT},
    {"ops_per_s_per_gpu", "Per card", RF_CELL_OPS_PER_S},
    {"mfu", "MFU", RF_CELL_FRACTION},
    {"bound_tokens_per_s", "Tokens/s at peak", RF_CELL_COUNT},
    {"formula", "Counts", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout conventions = {
    .key = "conventions",
    .title = "Each convention",
    .csv_header = "convention,formula,flop_per_token,ops_per_s_per_gpu,mfu,bound_tokens_per_s",
    .old_view = view,
    .place = RF_BEFORE_CHART,
};

static const struct rf_old_column summary_view[] = {
    {"path", "Path", RF_CELL_TEXT},
    {"convention", "Convention", RF_CELL_TEXT},
    {"flop_per_token", "FLOP per token", RF_CELL_AMOUNT},
    {"tokens_per_s", "Tokens/s", RF_CELL_COUNT},
    {"ops_per_s_per_gpu", "Per card", RF_CELL_OPS_PER_S},
    {"mfu", "MFU", RF_CELL_FRACTION},
    {"peak_ops_per_s", "Peak", RF_CELL_OPS_PER_S},
    {"peak_source", "From", RF_CELL_TEXT},
    {"bound_tokens_per_s", "Tokens/s at peak", RF_CELL_COUNT},
    {"all_reduce_s", "All-reduce", RF_CELL_SECONDS},
    {"c2c", "c2c", RF_CELL_RATIO},
    {0},
};

static const struct rf_table_layout summary = {
    .key = "training",
    .title = "Training",
    .csv_header =
        "model,parameters,precision,unit,seq,gpus,convention,flop_per_token,tokens_per_s,ops_per_s_"
        "per_gpu,mfu,"
        "peak_ops_per_s,peak_source,mfu_of_datasheet,bound_tokens_per_s,compute_s,all_reduce_s,c2c",
    .old_view = summary_view,
    .place = RF_IN_SUMMARY,
    .sentence = "{path}: a token is {flop_per_token}FLOP by the {convention} convention, so the "
                "peak of {peak_ops_per_s} ({peak_source}) "
                "allows {bound_tokens_per_s} tokens/s.[ {tokens_per_s} tokens/s is "
                "{ops_per_s_per_gpu} a card, an MFU of {mfu}.]"
                "[ A step's all-reduce takes {all_reduce_s}, {c2c} of its computing time.]",
};

static const struct rf_old_column scaling_view[] = {
    {"gpus", "Cards", RF_CELL_COUNT},
    {"data_parallel", "Copies", RF_CELL_COUNT},
    {"compute_s", "Compute", RF_CELL_SECONDS},
    {"all_reduce_s", "All-reduce", RF_CELL_SECONDS},
    {"c2c", "c2c", RF_CELL_RATIO},
    {"tokens_per_s", "Tokens/s", RF_CELL_COUNT},
    {"pct_efficient", "Efficiency", RF_CELL_PERCENT},
    {"overlapped_scaling_efficiency", "If overlapped", RF_CELL_FRACTION},
    {0},
};

static const struct rf_table_layout scaling = {
    .key = "scaling",
    .title = "Scaling at this global batch, with a ring all-reduce of the gradients",
    .csv_header = "gpus,data_parallel,compute_s,all_reduce_s,c2c,tokens_per_s,scaling_efficiency,"
                  "overlapped_scaling_efficiency",
    .old_view = scaling_view,
    .place = RF_BEFORE_CHART,
    .bar_key = "pct_efficient",
};

struct training {
    struct rf_prediction *prediction;
    const struct rf_training_request *request;
    enum rf_path path;
    double peak_ops_per_s;
    double flop_per_token;
    double tokens_per_s;
};

static void describe_convention(struct rf_row row, const struct training *t,
                                enum rf_convention convention)
{
    const struct rf_training_request *r = t->request;
    const double flop_per_token = rf_flop_per_token(r->model, r->seq, convention);
    const double ops_per_s_per_gpu = flop_per_token * t->tokens_per_s / r->gpus;
    rf_row_text(row, "convention", rf_convention_names[convention]);
    rf_row_text(row, "formula", rf_convention_formulas[convention]);
    rf_row_number(row, "flop_per_token", flop_per_token);
    rf_row_number(row, "ops_per_s_per_gpu", ops_per_s_per_gpu);
    rf_row_number(row, "mfu", ops_per_s_per_gpu / t->peak_ops_per_s);
    rf_row_number(row, "bound_tokens_per_s", r->gpus * t->peak_ops_per_s / flop_per_token);
}

static struct rf_training_step describe_step(struct rf_row row, const struct training *t,
                                             double gpus)
{
    const struct rf_training_request *r = t->request;
    const struct rf_training_step step = rf_training_step((struct rf_layout){
        .gpus = gpus,
        .model_parallel = r->model_parallel,
        .step_ops = r->global_batch * r->seq * t->flop_per_token,
        .gradient_bytes = rf_weights_of(r->model).total * r->gradient_bits / 8,
        .ops_per_s_per_gpu =
            rf_known_or(t->flop_per_token * t->tokens_per_s / r->gpus, t->peak_ops_per_s),
        .link_bytes_per_s = r->link_bytes_per_s,
    });
    rf_row_number(row, "compute_s", step.compute_s);
    rf_row_number(row, "all_reduce_s", step.all_reduce_s);
    rf_row_number(row, "c2c", step.all_reduce_s / step.compute_s);
    return step;
}

static void add_scaling_row(const struct training *t, double copies)
{
    const struct rf_training_request *r = t->request;
    const struct rf_row row = rf_document_row(&t->prediction->document, &scaling);
    rf_row_number(row, "gpus", copies * r->model_parallel);
    rf_row_number(row, "data_parallel", copies);
    const struct rf_training_step step = describe_step(row, t, copies * r->model_parallel);
    const double step_s = step.compute_s + step.all_reduce_s;
    rf_row_number(row, "tokens_per_s", r->global_batch * r->seq / step_s);
    rf_row_number(row, "scaling_efficiency", step.compute_s / step_s);
    rf_row_number(row, "pct_efficient", rf_percent(step.compute_s, step_s));
    rf_row_number(row, "overlapped_scaling_efficiency",
                  step.compute_s / fmax(step.compute_s, step.all_reduce_s));
}

/* Each copy of the model needs a sequence, so the global batch ends the curve. */
static void add_scaling(const struct training *t)
{
    const struct rf_training_request *r = t->request;
    const double own = r->gpus / r->model_parallel;
    for (int power = 0; ldexp(1, power) <= r->global_batch; power++) {
        const double copies = ldexp(1, power);
        add_scaling_row(t, copies);
        if (own > copies && own < 2 * copies)
            add_scaling_row(t, own);
    }
    rf_document_note(&t->prediction->document,
                     "Computing is taken to run at %s, and each card's link at %g GB/s each way. "
                     "Tensor- and pipeline-parallel "
                     "traffic, latency and pipeline bubbles are left out.",
                     rf_is_known(t->tokens_per_s)
                         ? "the given rate, as if that held no communication"
                         : "the peak",
                     r->link_bytes_per_s / 1e9);
}

/* One card's share of a step, which reads the weights twice and writes their gradients. */
static void add_kernel(const struct training *t)
{
    const struct rf_training_request *r = t->request;
    const double sequences = rf_known_or(r->global_batch, r->gpus / r->model_parallel);
    const double bits = 2 * rf_path_bits(t->path) + r->gradient_bits;
    const struct rf_cost cost = {sequences * r->seq * t->flop_per_token / r->gpus,
                                 rf_weights_of(r->model).all_matmul * bits / 8 / r->model_parallel};
    char name[96];
    rf_format(name, sizeof name, "step of %.0f x %.0f tokens", sequences, r->seq);
    if (rf_is_known(cost.ops) && t->prediction->roofs.bytes[RF_DRAM].source)
        rf_prediction_add_kernel(t->prediction, name, t->path, cost, 1);
}

void rf_predict_training(struct rf_prediction *p, const struct rf_training_request *r)
{
    const enum rf_path path = p->paths[0];
    struct training t = {p,
                         r,
                         path,
                         p->roofs.ops[path].per_s,
                         rf_flop_per_token(r->model, r->seq, r->convention),
                         r->tokens_per_s};
    if (rf_is_known(r->mfu))
        t.tokens_per_s = r->mfu * r->gpus * t.peak_ops_per_s / t.flop_per_token;
    const double ops_per_s_per_gpu = t.flop_per_token * t.tokens_per_s / r->gpus;
    rf_describe_model(&p->document, r->model);
    p->document.csv_table = summary.key;

    const struct rf_row row = rf_document_row(&p->document, &summary);
    rf_row_text(row, "model", r->model->name);
    rf_row_number(row, "parameters", rf_weights_of(r->model).total);
    rf_row_path(row, path);
    rf_row_number(row, "seq", r->seq);
    rf_row_number(row, "gpus", r->gpus);
    rf_row_number(row, "tokens_per_s", t.tokens_per_s);
    describe_convention(row, &t, r->convention);
    rf_row_number(row, "peak_ops_per_s", t.peak_ops_per_s);
    rf_row_text(row, "peak_source", rf_roof_source_names[p->roofs.ops[path].source]);
    rf_row_number(row, "mfu_of_datasheet", ops_per_s_per_gpu / p->roofs.spec.peak_ops_per_s[path]);
    for (int convention = 0; convention < RF_CONVENTION_COUNT; convention++)
        if (rf_is_known(rf_flop_per_token(r->model, r->seq, convention)))
            describe_convention(rf_document_row(&p->document, &conventions), &t, convention);
    if (rf_is_known(r->global_batch)) {
        describe_step(row, &t, r->gpus);
        add_scaling(&t);
    }
    rf_row_feature(row);
    add_kernel(&t);
    if (ops_per_s_per_gpu > t.peak_ops_per_s)
        rf_document_note(&p->document, "An MFU above 100%% is a sign of a wrong input: check "
                                       "--gpus, --precision and --convention.");
}
