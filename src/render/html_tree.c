/* A tree as nested <details>, which unfold by mouse or keyboard with no script. */
#include "render/cell.h"
#include "render/markup.h"
#include "render/view.h"

/* Of a node's many children, the short ones are folded away, so that its siblings stay in sight. */
enum { FIRST_CHILDREN = 8, LEAST_FOLDED = 3 };

static void write_line(FILE *out, const struct rf_view *view, const struct rf_cells *row,
                       const char *tag)
{
    const char *label = rf_cell(row, view->columns[0]).text;
    const char *whole = rf_cell_in_role(row, RF_IS_WHOLE_NAME).text;
    const char *links = rf_cell_in_role(row, RF_IS_LINKS).text;
    fprintf(out, "<%s class=\"node\" style=\"--level:%d;--share:%.1f%%\"", tag, rf_level_of(row),
            rf_known_or(rf_cell_in_role(row, RF_IS_BAR).number, 0));
    if (*links)
        rf_write_markup(out, " data-rows=\"", links, "\"");
    rf_write_markup(out, "><span title=\"", *whole ? whole : label, "\">");
    rf_write_markup(out, "", label, "</span>");
    for (size_t c = 1; c < view->column_count; c++)
        rf_write_markup(out, "<span>", rf_show_cell(view->columns[c], row).text, "</span>");
    fprintf(out, "</%s>\n", tag);
}

/* Opens a fold for the rows of this level from `first` on, if they are enough. */
static bool fold_from(FILE *out, const struct rf_view *view, size_t first, int level)
{
    size_t count = 0;
    double percent = 0;
    for (size_t i = first; i < view->row_count && rf_level_of(view->rows[i]) >= level; i++) {
        if (rf_level_of(view->rows[i]) > level)
            continue;
        count++;
        percent += rf_known_or(rf_cell_in_role(view->rows[i], RF_IS_BAR).number, 0);
    }
    if (count >= LEAST_FOLDED)
        fprintf(out,
                "<details><summary class=\"fold\" style=\"--level:%d\"><span>%zu shorter ones, "
                "with %s of the time</span></summary>\n",
                level, count, rf_show_number(RF_CELL_PERCENT, percent, "").text);
    return count >= LEAST_FOLDED;
}

/* Children of under 1% each are not worth unfolding. */
static bool leads_on(const struct rf_cells *row, const struct rf_cells *first_child)
{
    return rf_level_of(row) == 0 || rf_cell_in_role(first_child, RF_IS_BAR).number >= 1;
}

/* Writes the rows of one level from `at` on, with those within them, and returns where it stopped.
 * The first is the longest, so the path that `is_open` follows is the heaviest. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, which is limited
static size_t write_level(FILE *out, const struct rf_view *view, size_t at, int level, bool is_open)
{
    bool is_folded = false;
    for (size_t count = 0; at < view->row_count && rf_level_of(view->rows[at]) == level; count++) {
        if (count == FIRST_CHILDREN)
            is_folded = fold_from(out, view, at, level);
        const struct rf_cells *row = view->rows[at++];
        const char *rest = rf_cell_in_role(row, RF_IS_REST).text;
        const bool has_children = at < view->row_count && rf_level_of(view->rows[at]) > level;
        if (!has_children && !*rest) {
            write_line(out, view, row, "div");
            is_open &= level == 0; /* the kernels of no scope do not keep the tree shut */
            continue;
        }
        is_open &= !has_children || leads_on(row, view->rows[at]);
        fputs(is_open ? "<details open>" : "<details>", out);
        write_line(out, view, row, "summary");
        at = write_level(out, view, at, level + 1, is_open);
        is_open = false;
        if (*rest) {
            fprintf(out, "<div class=\"rest\" style=\"--level:%d\">", level + 1);
            rf_write_markup(out, "<span>", rest, "</span></div>\n");
        }
        fputs("</details>\n", out);
    }
    fputs(is_folded ? "</details>\n" : "", out);
    return at;
}

void rf_write_html_tree(FILE *out, const struct rf_view *view)
{
    fputs("<div class=\"tree\"><div class=\"head\">", out);
    for (size_t c = 0; c < view->column_count; c++)
        rf_write_markup(out, "<span>", view->columns[c]->heading, "</span>");
    fputs("</div>\n", out);
    write_level(out, view, 0, 0, true);
    fputs("</div>\n", out);
}
