/* What the fuzz targets share. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include <stdint.h>
#include <stdlib.h>

#include "document/document.h"
#include "run/run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file that holds the bytes until the next call. */
const char *file_of(const uint8_t *data, size_t size);

void must_open_after_saving(const struct rf_run *run);

/* In every format. Frees the document. */
void render_and_free(struct rf_document *document);

#endif
