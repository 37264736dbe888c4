/* Which cards are there: each once, however often it was measured. And which are not. */
#include <stdlib.h>
#include <string.h>

#include "base/input.h"
#include "fleet/card.h"
#include "run/redact.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static const struct rf_fleet_card *card_at(const void *slot)
{
    return *(const struct rf_fleet_card *const *)slot;
}

static void sort_cards(struct rf_fleet *fleet, int (*compare)(const void *, const void *))
{
    if (fleet->card_count > 0)
        qsort(fleet->cards, fleet->card_count, sizeof(struct rf_fleet_card *), compare);
}

static int compare_places(const struct rf_device *a, const struct rf_device *b)
{
    const int by_host = strverscmp(a->host, b->host);
    const int by_index = COMPARE(rf_known_or(a->index, -1), rf_known_or(b->index, -1));
    return by_host ? by_host : by_index ? by_index : strcmp(a->pci_bus_id, b->pci_bus_id);
}

/* A card that would not start may have no UUID, and is then known by its place alone. */
static int compare_identities(const struct rf_device *a, const struct rf_device *b)
{
    return a->uuid[0] || b->uuid[0] ? strcmp(a->uuid, b->uuid) : compare_places(a, b);
}

/* A card's runs together, the one that counts first: the newest that can be judged. */
static int by_identity(const void *first, const void *second)
{
    const struct rf_fleet_card *a = card_at(first);
    const struct rf_fleet_card *b = card_at(second);
    const int orders[] = {
        compare_identities(&a->device, &b->device),
        COMPARE(a->is_history, b->is_history),
        COMPARE(a->is_empty, b->is_empty),
        COMPARE(a->has_only_zeros, b->has_only_zeros),
        strcmp(b->created ? b->created : "", a->created ? a->created : ""),
    };
    for (size_t i = 0; i < RF_COUNT(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return COMPARE(b->position, a->position);
}

static int by_place(const void *first, const void *second)
{
    const int order = compare_places(&card_at(first)->device, &card_at(second)->device);
    return order ? order : COMPARE(card_at(first)->position, card_at(second)->position);
}

void rf_mark_repeats(struct rf_fleet *fleet)
{
    sort_cards(fleet, by_identity);
    for (size_t i = 0, first = 0; i < fleet->card_count; i++) {
        struct rf_fleet_card *card = fleet->cards[i];
        const bool is_known = card->device.uuid[0] || card->device.host[0];
        if (!is_known || compare_identities(&card->device, &fleet->cards[first]->device) != 0)
            first = i;
        if (first != i || card->is_history)
            card->later = fleet->cards[first];
    }
}

/* Whether the later run put the card to the test that it failed. */
static bool repeats_test(const struct rf_fleet_card *earlier, enum rf_problem problem)
{
    const struct rf_fleet_card *later = earlier->later;
    const bool is_loaded_alike = rf_load_was_repeated(earlier);
    if (problem == RF_HUNG || problem == RF_PROBE_FAILED || problem == RF_THROTTLING)
        return is_loaded_alike;
    if (problem != RF_SLOW)
        return true;
    const struct rf_cohort *failed = earlier->slowest->cohort;
    for (size_t i = 0; i < later->rate_count; i++) {
        const struct rf_cohort *tried = later->rates[i].cohort;
        if (tried->rung == failed->rung && tried->path == failed->path &&
            tried->level == failed->level && tried->is_standard >= failed->is_standard)
            return is_loaded_alike || failed->rung != RF_RUNG_SUSTAINED;
    }
    return false;
}

/* Measuring again clears a fault that was mended. Wrong answers come and go, so they stay. */
static void hand_on(struct rf_fleet *fleet, const struct rf_fleet_card *replaced,
                    enum rf_problem problem)
{
    const char *file = replaced->file ? replaced->file : "another run";
    if (!replaced->findings[problem].detail || rf_problems[problem].verdict != RF_FAILS ||
        replaced->later->findings[problem].detail)
        return;
    if (problem == RF_WRONG_ANSWER)
        rf_card_find(fleet, replaced->later, problem, 0, "in %s, %s", file,
                     replaced->findings[problem].detail);
    else if (!repeats_test(replaced, problem))
        rf_card_find(fleet, replaced->later, RF_INCOMPLETE, 0,
                     "%s in %s, by a test that its newest run does not repeat",
                     rf_problems[problem].name, file);
    else if (problem == rf_card_problem(replaced))
        rf_card_warn(fleet, replaced->later, "%s in %s, which does not count",
                     rf_problems[problem].name, file);
}

void rf_drop_repeats(struct rf_fleet *fleet)
{
    size_t kept = 0;
    for (size_t i = 0; i < fleet->card_count; i++) {
        struct rf_fleet_card *card = fleet->cards[i];
        if (!card->later) {
            fleet->cards[kept++] = card;
        } else if (!card->is_empty && !card->later->is_history) {
            for (int problem = 0; problem < RF_PROBLEM_COUNT; problem++)
                hand_on(fleet, card, problem);
            fleet->repeated_count++;
        }
    }
    fleet->card_count = kept;
    sort_cards(fleet, by_place);
}

size_t rf_host_end(const struct rf_fleet *fleet, size_t first)
{
    size_t end = first + 1;
    while (end < fleet->card_count &&
           strcmp(fleet->cards[end]->device.host, fleet->cards[first]->device.host) == 0)
        end++;
    return end;
}

size_t rf_usual_cards_per_host(const struct rf_fleet *fleet)
{
    size_t usual = 0;
    size_t lead = 0; /* Boyer and Moore's vote */
    for (size_t i = 0, end; i < fleet->card_count; i = end) {
        end = rf_host_end(fleet, i);
        usual = lead == 0 ? end - i : usual;
        lead = end - i == usual ? lead + 1 : lead - 1;
    }
    size_t usual_count = 0;
    size_t short_count = 0;
    for (size_t i = 0, end; i < fleet->card_count; i = end) {
        end = rf_host_end(fleet, i);
        usual_count += end - i == usual;
        short_count += end - i < usual;
    }
    return usual_count > short_count ? usual : 0;
}

/* A card that fell off its bus leaves no trace but the count. A MIG slice has no profile. */
void rf_remark_on_counts(const struct rf_fleet *fleet, char *out, size_t size)
{
    enum { MOST_NAMED = 3 };
    char hosts[256] = "";
    size_t odd_count = 0;
    const size_t usual = rf_usual_cards_per_host(fleet);
    for (size_t i = 0, end; i < fleet->card_count; i = end) {
        const struct rf_fleet_card *card = fleet->cards[i];
        const char *host = card->device.host[0] ? card->device.host : "the host";
        end = rf_host_end(fleet, i);
        const bool is_odd =
            end - i < usual || !rf_expected_in_one_node(card->variant->expected, end - i);
        if (is_odd && !rf_device_is_slice(&card->device) && odd_count++ < MOST_NAMED)
            rf_append(hosts, sizeof hosts, ", ", rf_phrase("%.60s has %zu", host, end - i).text);
    }
    *out = '\0';
    if (odd_count > 0 && !rf_is_known(fleet->options.cards))
        rf_format(out, size,
                  "A card may be missing: %s%s, and that is unusual for such a node; --cards "
                  "says how many there should be",
                  hosts,
                  odd_count > MOST_NAMED
                      ? rf_phrase(" (and %zu more hosts)", odd_count - MOST_NAMED).text
                      : "");
}

/* Open MPI's host files have `slots=8` after a name, and MPICH's `:8`. */
static enum rf_status read_host(char *line, struct rf_fleet *fleet, struct rf_error *err)
{
    line[strcspn(line, "#")] = '\0';
    char *name = line + strspn(line, " \t");
    const char *next = name + strcspn(name, " \t");
    next += strspn(next, " \t");
    if (strpbrk(name, "[,") || (*next && !strchr(next, '=')))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "'%.80s' is a list; give one host a line, as `scontrol show hostnames` does",
                       name);
    name[strcspn(name, " \t:")] = '\0';
    if (*name && json_object_set_new_nocheck(
                     fleet->hosts, fleet->options.redacts ? rf_host_alias(name).text : name,
                     json_false()) != 0)
        return RF_FAIL_NO_MEMORY(err);
    return RF_OK;
}

static enum rf_status read_host_lines(FILE *stream, struct rf_fleet *fleet, struct rf_error *err)
{
    char line[1024];
    for (int c = 0; c != EOF;) {
        size_t length = 0;
        while ((c = getc(stream)) != EOF && c != '\n' && c != '\r') {
            if (length + 1 == sizeof line)
                return RF_FAIL(err, RF_ERR_INPUT,
                               "has a line of over %zu bytes; give one host a line", length);
            line[length++] = (char)c;
        }
        line[length] = '\0';
        RF_TRY(read_host(line, fleet, err));
    }
    return json_object_size(fleet->hosts) > 0 ? RF_OK : RF_FAIL(err, RF_ERR_INPUT, "names no host");
}

enum rf_status rf_read_hosts(struct rf_fleet *fleet, struct rf_error *err)
{
    FILE *stream;
    enum rf_status status = rf_input_open(fleet->options.hosts_path, &stream, err);
    if (status == RF_OK) {
        fleet->hosts = json_object();
        status = read_host_lines(stream, fleet, err);
        fclose(stream);
    }
    if (status != RF_OK)
        rf_error_prefix(err, "--hosts %s", fleet->options.hosts_path);
    return status;
}

/* A scheduler often knows a host by a shorter name than its own, or a longer one. */
static void find_absent_hosts(struct rf_fleet *fleet)
{
    json_t *seen = json_object(); /* true for a whole name, false for the start of one */
    char short_name[sizeof fleet->cards[0]->device.host];
    int failed = !seen;
    for (size_t i = 0; i < fleet->card_count; i = rf_host_end(fleet, i)) {
        const char *host = fleet->cards[i]->device.host;
        rf_format(short_name, sizeof short_name, "%.*s", (int)strcspn(host, "."), host);
        if (!json_object_get(seen, short_name))
            failed |= json_object_set_new_nocheck(seen, short_name, json_false());
        failed |= json_object_set_new_nocheck(seen, host, json_true());
    }
    const char *host;
    json_t *unused;
    json_object_foreach (fleet->hosts, host, unused) {
        rf_format(short_name, sizeof short_name, "%.*s", (int)strcspn(host, "."), host);
        if (!json_object_get(seen, host) && !json_is_true(json_object_get(seen, short_name)))
            rf_fleet_gap(fleet, "host", host, "is in %s, and no run is from it",
                         fleet->options.redacts ? "the list of hosts"
                                                : basename(fleet->options.hosts_path));
    }
    json_decref(seen);
    fleet->arena.exhausted |= failed != 0;
}

void rf_find_absentees(struct rf_fleet *fleet)
{
    if (fleet->hosts)
        find_absent_hosts(fleet);
    const double missing = fleet->options.cards - (double)fleet->card_count;
    if (!(missing > 0))
        return;
    char subject[64];
    rf_format(subject, sizeof subject, "%.0f card%s", missing, missing == 1 ? "" : "s");
    rf_fleet_gap(fleet, "cards", subject, "%.0f were expected, and the runs have %zu",
                 fleet->options.cards, fleet->card_count);
}
