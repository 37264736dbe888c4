#include "import/ncu/printed_row.h"

static const char blanks[] = " \t";
static const char digits[] = "0123456789";

struct word {
    const char *text;
    size_t length; /* 0 at the line's end */
    bool is_apart; /* more than one space stands before it */
};

static struct word word_at(const char *text)
{
    const size_t gap = strspn(text, blanks);
    return (struct word){text + gap, strcspn(text + gap, blanks), gap > 1 || *text == '\t'};
}

static struct word word_after(struct word word)
{
    return word_at(word.text + word.length);
}

static bool is_listed(const char *list, struct word word)
{
    char text[16];
    if (word.length == 0 || word.length >= sizeof text)
        return false;
    *(char *)mempcpy(text, word.text, word.length) = '\0';
    return rf_is_listed(list, text);
}

static bool names_metric(struct word word)
{
    char text[RF_ROW_BYTES];
    *(char *)mempcpy(text, word.text, word.length < sizeof text ? word.length : 0) = '\0';
    return rf_is_metric_name(text);
}

const char *rf_without_grep_prefix(const char *line)
{
    if (strchr(blanks, *line) || strncasecmp(line, "Section:", strlen("Section:")) == 0)
        return line;
    /* The profiler indents its lines, and a file's name may have single spaces in it. */
    const char *indent = strstr(line, "  ");
    if (indent && strchr(":-", indent[-1]) && line + strspn(line, "- ") < indent)
        return indent;
    const char *rest = line;
    const char *end = line + strcspn(line, " \t(<[");
    for (const char *at = line + 1; at < end; at++)
        if (*at == ':' && at[1] != ':' && at[-1] != ':')
            rest = at + 1;
    /* "breakdown:" and "group:" begin the names of metrics. */
    const size_t length = (size_t)(rest - line);
    return length > 0 && (isdigit((unsigned char)rest[-2]) || memchr(line, '.', length)) ? rest
                                                                                         : line;
}

bool rf_starts_ncu_remark(const char *text)
{
    const struct word first = word_at(text);
    return is_listed("|OPT|INF|WRN|ERR|==PROF==|", first) && first.text[first.length];
}

static bool is_value(struct word word)
{
    return isdigit((unsigned char)word.text[*word.text == '-']) ||
           is_listed("|n/a|(!)|nan|-nan|inf|", word);
}

/* As "108" after "67" in "67 108 864", and "n/a" after "(!)". */
static bool continues(struct word last, struct word next)
{
    if (next.is_apart || next.length == 0)
        return false;
    if (is_listed("|(!)|", last))
        return is_value(next);
    return last.length <= 3 && strspn(last.text, digits) == last.length &&
           strspn(next.text, digits) == 3 && !isalpha((unsigned char)next.text[3]);
}

/* Returns the word after them. A remark may touch the value. */
static struct word take_values(struct word word, size_t most, bool may_group,
                               struct rf_printed_row *row)
{
    for (row->value_count = 0; row->value_count < most && is_value(word);) {
        const char *start = word.text;
        while (may_group && continues(word, word_after(word)))
            word = word_after(word);
        if (isdigit((unsigned char)*word.text))
            word.length = strcspn(word.text, " \t<#(*!?/");
        RF_FORMAT(row->values[row->value_count++], "%.*s", (int)(word.text + word.length - start),
                  start);
        word = word_after(word);
    }
    return word;
}

/* The text up to a gap between columns. */
static struct word cell_at(const char *text)
{
    struct word cell = word_at(text);
    for (struct word next; (next = word_after(cell)).length > 0 && !next.is_apart;)
        cell.length = (size_t)(next.text + next.length - cell.text);
    return cell;
}

static void append_word(char *text, size_t bytes, struct word word)
{
    size_t used = strlen(text);
    if (word.length == 0 || used + word.length + 2 > bytes)
        return;
    if (used > 0)
        text[used++] = ' ';
    *(char *)mempcpy(text + used, word.text, word.length) = '\0';
}

/* A metric's name is one word, and may have no unit; the labels that matter all have one. */
struct rf_printed_row rf_printed_row_parse(const char *text, bool is_summary)
{
    enum { MOST_TITLE_WORDS = 24 };
    struct rf_printed_row row = {.remark = ""};
    struct word last = word_at(text);
    struct word word = word_after(last);
    if (*last.text == '[')
        return row;
    if (strncasecmp(last.text, "device__attribute_display_name", last.length) == 0 &&
        last.length == strlen("device__attribute_display_name")) {
        append_word(row.title, sizeof row.title, last);
        append_word(row.values[0], sizeof row.values[0], cell_at(word.text));
        row.value_count = word.length > 0;
        return row;
    }
    const size_t most_words = names_metric(last) ? 2 : MOST_TITLE_WORDS;
    size_t count = 1;
    for (; word.length > 0 && !is_value(word) && count < most_words; count++) {
        append_word(row.title, sizeof row.title, last);
        row.is_aligned |= word.is_apart;
        last = word;
        word = word_after(word);
    }
    row.is_aligned |= word.is_apart;
    if (count > 1 && !names_metric(last))
        append_word(row.unit, sizeof row.unit, last);
    else
        append_word(row.title, sizeof row.title, last);

    struct word rest = take_values(word, is_summary ? RF_SUMMARY_VALUES : 1, true, &row);
    if (is_summary && row.value_count < RF_SUMMARY_VALUES) { /* its columns may have closed up */
        struct rf_printed_row ungrouped = row;
        const struct word after = take_values(word, RF_SUMMARY_VALUES, false, &ungrouped);
        if (ungrouped.value_count == RF_SUMMARY_VALUES && !row.is_aligned) {
            row = ungrouped;
            rest = after;
        }
    }
    row.remark = rest.text;
    return row;
}

static bool is_needed(const struct rf_metric *metric)
{
    return metric->target != RF_NOT_KEPT && !metric->is_optional;
}

/* The metric that a line starts with, if it is laid out as a row, whatever its value is. */
static const struct rf_metric *needed_metric_at(struct rf_import *import, const char *text)
{
    const struct word first = word_at(text);
    const struct word name = names_metric(first) ? first : cell_at(text);
    const struct word unit = word_after(name);
    if (!unit.is_apart && !(names_metric(first) && word_after(word_after(unit)).length == 0))
        return NULL;
    char title[RF_ROW_BYTES] = "";
    char unit_text[64] = "";
    append_word(title, sizeof title, name);
    append_word(unit_text, sizeof unit_text, unit);
    const struct rf_metric *metric = rf_metrics_find(&import->launches.metrics, title, unit_text);
    return is_needed(metric) && (names_metric(first) || metric->has_valid_unit) ? metric : NULL;
}

/* Pasted text often lacks its last line break. Values are aligned on the right, and fractions have
 * two digits, so either shows that one is whole. */
static bool is_whole(const struct rf_printed_row *row, bool is_as_wide_as_last)
{
    const char *point = strchr(row->values[row->value_count - 1], '.');
    return *row->remark || (row->is_aligned && is_as_wide_as_last) ||
           (point && strspn(point + 1, digits) == 2 && !point[3]);
}

enum rf_status rf_printed_row_metric(struct rf_import *import, const char *text,
                                     const struct rf_printed_row *row, size_t *last_width,
                                     const struct rf_metric **out)
{
    const struct rf_line *line = &import->line;
    const size_t line_width = strlen(text);
    *out = row->value_count > 0 ? rf_metrics_find(&import->launches.metrics, row->title, row->unit)
                                : NULL;
    if (*out && *row->remark && !row->is_aligned && !(*out)->has_valid_unit)
        *out = NULL; /* a sentence */
    const bool is_cut = line->is_unended && !(*out && is_whole(row, line_width == *last_width));
    *last_width = *out ? line_width : *last_width;
    if (*out && (*out)->is_optional && is_cut)
        *out = NULL;
    if (*out && (*out)->target != RF_NOT_KEPT) {
        if (is_needed(*out) &&
            is_listed("|k|M|G|T|thousand|million|billion|", word_at(row->remark)))
            return RF_FAIL_AT(line, ": %s is '%s %.10s'; write the number out", row->title,
                              row->values[row->value_count - 1], row->remark);
        return is_cut ? rf_line_cut_short(line) : RF_OK;
    }
    const struct rf_metric *unread = needed_metric_at(import, text);
    if (unread && line->is_unended)
        return rf_line_cut_short(line);
    return unread ? RF_FAIL_AT(line, ": %s has no value that can be read; mend it or delete it",
                               unread->title)
                  : RF_OK;
}

enum rf_status rf_printed_row_record(struct rf_import *import, const struct rf_printed_row *row,
                                     const struct rf_metric *metric, bool is_summary)
{
    const char *const range[] = {row->values[0], row->values[1]};
    if (is_summary && row->value_count == RF_SUMMARY_VALUES)
        return rf_launches_record(&import->launches, metric, row->values[2], range);
    if (is_summary && row->value_count > 1 && is_needed(metric))
        return RF_FAIL_AT(&import->line, ": %s lacks its minimum, maximum or average", row->title);
    return rf_launches_record(&import->launches, metric, row->values[0], NULL);
}
