/* What a trace lacks for its kernels' work to be known, and how to record that. */
#include "report/trace/work_tables.h"

#define RECORDING                                                                                  \
    "`with torch.profiler.profile(record_shapes=True, schedule=torch.profiler.schedule(wait=1, "   \
    "warmup=1, active=3, repeat=1)) as p:` around five steps, calling `p.step()` after each, and " \
    "then `p.export_chrome_trace(\"trace.json\")`"

static const double least_pct = 1;

static double pct_of(const struct rf_job *job, enum rf_unknown_cause cause)
{
    return rf_percent(job->breakdown.unknown_s[cause], job->breakdown.wall_s);
}

static bool is_from_nsys(const struct rf_run *run)
{
    return run->mode && strcmp(run->mode, "nsys") == 0;
}

static void note_no_shapes(const struct rf_job *job)
{
    if (is_from_nsys(job->whole->run))
        rf_document_note(job->whole->document,
                         "Nsight Systems records no tensor types, which the work needs. For the "
                         "MFU and a roofline of a PyTorch program, record with " RECORDING
                         ". For any program, state a "
                         "kernel's work with --work, or add counts with --counts.");
    else
        rf_document_note(job->whole->document,
                         "The trace has no shapes, so the work is unknown. For the MFU and a "
                         "roofline, record with " RECORDING ".");
}

static void note_no_operator(const struct rf_job *job)
{
    const struct rf_unattributed lost = rf_unattributed_of(&job->work);
    const double pct = pct_of(job, RF_UNKNOWN_WITHOUT_OPERATOR);
    if (lost.precedes_recording)
        rf_document_note(job->whole->document,
                         "Collectives aside, %.0f kernels, %.1f%% of the wall time, have no "
                         "operator and no step: they were "
                         "probably launched before recording began. Call "
                         "`torch.cuda.synchronize()` just before it begins.",
                         lost.launches, pct);
    else
        rf_document_note(job->whole->document,
                         "Collectives aside, %.0f kernels, %.1f%% of the wall time, have no "
                         "operator, and so no known work. "
                         "That is so for the replays of CUDA graphs, for kernels launched outside "
                         "any operator, and for those launched before recording began. To see "
                         "a graph's operators, record a step without graphs.",
                         lost.launches, pct);
}

/* The table of operators marks the others. */
static void note_impossible_work(const struct rf_job *job)
{
    const struct rf_operator *worst = NULL;
    RF_EACH (o, job->work.operators, job->work.operator_count)
        worst = o->overstatement > (worst ? worst->overstatement : 0) ? o : worst;
    if (worst)
        rf_document_note(job->whole->document,
                         "The work that --work states for `%.80s` is impossible: it would need "
                         "%.*f times the card's peak. It is left out. State the operations of one "
                         "%s, not of all.",
                         worst->name ? worst->name : worst->kernel_name,
                         worst->overstatement < 10 ? 2 : 0, worst->overstatement,
                         worst->name ? "call" : "launch");
}

void rf_note_missing_work(const struct rf_job *job)
{
    const struct rf_run *run = job->whole->run;
    struct rf_document *document = job->whole->document;
    const bool has_work = job->kinds.all.known_s > 0;
    if (run->kernel_count == 0)
        return;
    note_impossible_work(job);
    if (is_from_nsys(run) ? !rf_is_known(job->breakdown.mfu_pct)
                          : pct_of(job, RF_UNKNOWN_WITHOUT_SHAPES) > (has_work ? least_pct : 0))
        note_no_shapes(job);
    if (!is_from_nsys(run) && pct_of(job, RF_UNKNOWN_WITHOUT_OPERATOR) >= least_pct)
        note_no_operator(job);
    if (has_work && pct_of(job, RF_UNKNOWN_WITHOUT_FORMULA) >= least_pct)
        rf_document_note(document,
                         "Operators with no formula, or too little recorded for it, take %.1f%% of "
                         "the time. State one call's work with `--work NAME=PRECISION,OPS,BYTES`.",
                         pct_of(job, RF_UNKNOWN_WITHOUT_FORMULA));
}
