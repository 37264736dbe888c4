/* Lists the kernels in a profiler's file with their share of the roof, and saves the report.
 *     list_kernels FILE GPU REPORT.html */
#include <string.h>

#include <rafter/request.h>

/* Past the last one if there is none, where every cell is unknown. */
static size_t column_named(const struct rf_request *request, size_t table, const char *key)
{
    size_t column = 0;
    for (const char *name; (name = rf_request_column(request, table, column)); column++)
        if (strcmp(name, key) == 0)
            break;
    return column;
}

static void list_kernels(const struct rf_request *request, size_t table)
{
    const size_t names = column_named(request, table, "kernel");
    const size_t shares = column_named(request, table, "pct_of_roof");
    for (size_t row = 0; row < rf_request_row_count(request, table); row++) {
        const struct rf_datum name = rf_request_cell(request, table, row, names);
        const struct rf_datum share = rf_request_cell(request, table, row, shares);
        if (share.type == RF_DATUM_NUMBER)
            printf("%5.1f%%  %s\n", share.number, name.text);
        else
            printf("     ?  %s\n", name.text);
    }
}

int main(int argc, char **argv)
{
    struct rf_error err = {.message = "usage: list_kernels FILE GPU REPORT.html"};
    struct rf_request *request = NULL;
    const bool is_done = argc == 4 && rf_request_new("report", &request, &err) == RF_OK &&
                         rf_request_set(request, NULL, argv[1], &err) == RF_OK &&
                         rf_request_set(request, "--gpu", argv[2], &err) == RF_OK &&
                         rf_request_run(request, NULL, &err) == RF_OK &&
                         rf_request_save(request, NULL, NULL, argv[3], &err) == RF_OK;
    const char *text;
    for (size_t i = 0; is_done && (text = rf_request_item(request, RF_LIST_TABLES, i)); i++)
        if (strcmp(text, "kernels") == 0)
            list_kernels(request, i);
    for (size_t i = 0; request && (text = rf_request_item(request, RF_LIST_MESSAGES, i)); i++)
        fprintf(stderr, "%s\n", text);
    if (!is_done)
        fprintf(stderr, "%s\n", err.message);
    rf_request_free(request);
    return !is_done;
}
