/* A made-up trace of a model with layers, on an H100 SXM, as torch.profiler would write it. */
#ifndef TEST_SUPPORT_LAYERED_TRACE_H
#define TEST_SUPPORT_LAYERED_TRACE_H

/* One kernel of 50 us comes before any step. Then each of two steps has:
 *
 *     forward > Block_n > aten::linear > aten::mm   300 us, 4096 cubed, in each of the layers
 *     forward > Block_n > aten::add                 100 us, 2^24 elements
 *     `range` > custom::update                      200 us, of unknown work
 *     `range` > aten::add                           100 us, as the layers' */
void write_layered_trace(const char *path, int layers, const char *range_in_json);

#endif
