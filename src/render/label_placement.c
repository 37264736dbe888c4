#include "render/label_placement.h"

#include "render/user_text.h"

/* Labels are set in a monospaced 11-pixel font, so that their width is known here. */
static const double character_px = 6.7;
static const double line_px = 14;

void rf_label_avoid(struct rf_label_space *space, struct rf_box box)
{
    if (space->obstacle_count < RF_MAX_OBSTACLES)
        space->obstacles[space->obstacle_count++] = box;
}

static bool is_free(const struct rf_label_space *space, struct rf_box box)
{
    const struct rf_box *frame = &space->frame;
    if (box.left < frame->left || box.right > frame->right || box.top < frame->top ||
        box.bottom > frame->bottom || space->obstacle_count == RF_MAX_OBSTACLES)
        return false;
    RF_EACH (o, space->obstacles, space->obstacle_count)
        if (box.left < o->right && o->left < box.right && box.top < o->bottom &&
            o->top < box.bottom)
            return false;
    return true;
}

static bool crosses_a_line(const struct rf_label_space *space, struct rf_box box)
{
    RF_EACH (l, space->lines, space->line_count) {
        const double slope = (l->top - l->bottom) / (l->right - l->left);
        const double from = fmax(box.left, l->left);
        const double to = fmin(box.right, l->right);
        if (from < to && l->bottom + slope * (from - l->left) > box.top &&
            l->bottom + slope * (to - l->left) < box.bottom)
            return true;
    }
    return false;
}

bool rf_label_place(struct rf_label_space *space, double x, double y, double radius,
                    const char *text, struct rf_box *out)
{
    static const double directions[][2] = {{1, 0}, {0, 1},  {-1, 0}, {0, -1},
                                           {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    static const struct {
        double gap_px;
        bool may_cross;
    } tries[] = {{3, false}, {16, false}, {32, false}, {52, false}, {3, true}, {16, true}};
    const double width = character_px * (double)rf_text_width(text, strlen(text));
    for (size_t try = 0; try < RF_COUNT(tries); try++) {
        for (size_t i = 0; i < RF_COUNT(directions); i++) {
            const double reach = radius + tries[try].gap_px;
            const double left = x + directions[i][0] * (reach + width / 2) - width / 2;
            const double top = y + directions[i][1] * (reach + line_px / 2) - line_px / 2;
            *out = (struct rf_box){left, top, left + width, top + line_px};
            if (is_free(space, *out) && (tries[try].may_cross || !crosses_a_line(space, *out))) {
                rf_label_avoid(space, *out);
                return true;
            }
        }
    }
    return false;
}

void rf_labels_spread(double *positions, size_t count, double gap, double least, double most)
{
    for (size_t i = 0; i < count; i++)
        positions[i] = fmax(
            positions[i] - (i + 1 < count && positions[i + 1] - positions[i] < gap ? gap / 2 : 0),
            i > 0 ? positions[i - 1] + gap : least);
    for (size_t i = count; i-- > 0;)
        positions[i] = fmin(positions[i], i + 1 < count ? positions[i + 1] - gap : most);
}
