/* What the compiler cannot check of a table's layout: its texts name columns by their keys. */
#include "api/request.h"
#include "api/requests.h"
#include "bench/bench.h"
#include "report/fleet/fleet.h"
#include "support/cards.h"

SUITE(layouts);

static size_t columns_named(const struct rf_table_layout *layout, const char *key, size_t length)
{
    size_t count = 0;
    RF_EACH (c, layout->columns, layout->column_count)
        count += c->key && strlen(c->key) == length && strncmp(c->key, key, length) == 0;
    return count;
}

/* "" if it has none. */
static const char *fault_of(const struct rf_table_layout *layout)
{
    for (const char *at = layout->sentence; at && (at = strchr(at, '{')); at++) {
        const size_t length = strcspn(at + 1, "}");
        if (!at[length + 1] || columns_named(layout, at + 1, length) == 0)
            return text_of("its sentence needs %.*s", (int)length, at + 1);
    }
    RF_EACH (c, layout->columns, layout->column_count) {
        if (c->key && columns_named(layout, c->key, strlen(c->key)) > 1)
            return text_of("two columns are %s", c->key);
        for (const char *at = c->gauge.labels; at && *at; at += *at == ',') {
            const size_t length = strcspn(at, ",");
            if (columns_named(layout, at, length) == 0)
                return text_of("%s needs %.*s", c->gauge.name, (int)length, at);
            at += length;
        }
    }
    return "";
}

/* `tables` are some that it must have, so that they are surely checked. */
static void check(const struct rf_document *document, const char *tables)
{
    RF_EACH (table, document->tables, document->table_count)
        cr_expect_str_empty(fault_of(table->layout), "%s: %s", table->layout->key,
                            fault_of(table->layout));
    for (const char *at = tables; *at; at += strspn(at, " ")) {
        const char *key = text_of("%.*s", (int)strcspn(at, " "), at);
        cr_expect_not_null(rf_document_find_table(document, key), "no table is %s", key);
        at += strlen(key);
    }
}

Test(layouts, each_fault_is_found)
{
    const struct rf_column columns[] = {
        {.key = "host"}, {"rate", .gauge = {"g", "", "host,hos"}}, {.key = "host"}};
    cr_expect_str_empty(
        fault_of(&(struct rf_table_layout){"t", "", columns, 1, .sentence = "{host}"}));
    cr_expect_str_eq(
        fault_of(&(struct rf_table_layout){"t", "", columns, 1, .sentence = "{host}[{hos}]"}),
        "its sentence needs hos");
    cr_expect_str_eq(fault_of(&(struct rf_table_layout){"t", "", columns, .column_count = 2}),
                     "g needs hos");
    cr_expect_str_eq(fault_of(&(struct rf_table_layout){"t", "", columns, .column_count = 3}),
                     "two columns are host");
}

Test(layouts, each_key_in_a_commands_tables_names_one_column)
{
    static const struct {
        const char *command, *words, *tables;
    } cases[] = {
        {"report", "long.csv --gpu=h100-sxm", "kernels advice savings"},
        {"report", "doubles/operands.json",
         "ladder memory sustained samples energy shortfalls reach rungs measurements peers "
         "operands"},
        {"report", "doubles/ranges.json", "wall_time totals processes ranges"},
        {"diff", "long.csv raw.csv", "kernels roofs"},
        {"claims", "claims/peaks.csv", "claims verdicts"},
        {"model gemm", "64 64 64 --gpu=h100-sxm", "crossings"},
        {"model llm", "--model=llama-3-8b --gpu=h100-sxm", "llm outlook operators"},
        {"model train", "--model=llama-3-8b --seq=8192 --gpu=h100-sxm --global-batch=8",
         "training conventions scaling"},
        {"fleet", "doubles/sick-node.json",
         "verdict findings missing warnings problems cards rates"},
        {"devices", "", "devices"},
        {"devices", "h100-sxm", "peaks"},
    };
    shell("cp -r %s/. .", FIXTURES);
    RF_EACH (c, cases, RF_COUNT(cases)) {
        struct rf_error err = {0};
        enum rf_status status;
        struct rf_request *request =
            run_request((struct asked){.command = c->command, .words = c->words}, &status, &err);
        cr_assert(request->has_result, "%s %s: %s", c->command, c->words, err.message);
        check(&request->document, c->tables);
        rf_request_free(request);
    }
}

Test(layouts, so_does_each_in_the_tables_that_only_a_card_gives)
{
    struct rf_document document = {0};
    rf_describe_checks(&document, &(struct rf_diagnosis){{{.name = "driver"}}, 1});
    check(&document, "checks");
    rf_document_free(&document);

    struct rf_error err;
    struct rf_fleet *node;
    struct rf_run *run = make_card(0);
    const struct rf_fleet_options options = {
        .sold = "h100-sxm", .allowance = RF_UNKNOWN, .cards = RF_UNKNOWN};
    cr_assert_eq(rf_fleet_new(&options, &node, &err), RF_OK);
    cr_assert_eq(rf_fleet_add(node, run, NULL, &err), RF_OK);
    cr_assert_eq(rf_fleet_judge(node, &err), RF_OK);
    rf_report_node(&document, node);
    check(&document, "checks");
    rf_document_free(&document);
    rf_fleet_free(node);
    rf_run_free(run);
}
