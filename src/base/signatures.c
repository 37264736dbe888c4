#include "base/signatures.h"

#define ZIP RF_MAGIC(0, "PK\3\4")

static const char unpack[] = "unpack it, and name the files that it holds";
static const char decompress[] = "decompress it, since only gzip and zstd are read";
static const char save_sheet[] = "save the table as CSV";
static const char copy_text[] = "copy its text or its table into a text file";
static const char not_text[] = "`rafter report` reads those of Nsight Systems";

/* The first that fits. No signature may be something that a text could start with. */
static const struct binary {
    struct rf_signature signature;
    const char *name;
    const char *remedy;
    const char *also_holds; /* somewhere in its head */
} binaries[] = {
    {{ZIP}, "an Excel workbook", save_sheet, "xl/"},
    {{ZIP}, "an OpenDocument workbook", save_sheet, "opendocument.spreadsheet"},
    {{ZIP}, "a Word document", copy_text, "word/"},
    {{ZIP}, "a zip archive", unpack, ""},
    {{RF_MAGIC(0, "\xD0\xCF\x11\xE0")}, "an Excel workbook or other Office file", save_sheet, ""},
    {{RF_MAGIC(0, "PAR1\x15")}, "a Parquet table", save_sheet, ""},
    {{RF_MAGIC(257, "ustar\0")}, "a tar archive", unpack, ""},
    {{RF_MAGIC(257, "ustar  \0")}, "a tar archive", unpack, ""},
    {{RF_MAGIC(0, "7z\xBC\xAF")}, "a 7z archive", unpack, ""},
    {{RF_MAGIC(0, "Rar!\x1A")}, "a RAR archive", unpack, ""},
    {{RF_MAGIC(0, "\3757zXZ")}, "compressed with xz", decompress, ""},
    {{RF_MAGIC(0, "BZh")}, "compressed with bzip2", decompress, "1AY&SY"},
    {{RF_MAGIC(0, "\x04\x22\x4D\x18")}, "compressed with LZ4", decompress, ""},
    {{RF_MAGIC(0, "%PDF-")}, "a PDF", copy_text, ""},
    {{RF_MAGIC(0, "\x89PNG")}, "a picture", copy_text, ""},
    {{RF_MAGIC(0, "\xFF\xD8\xFF")}, "a picture", copy_text, ""},
    {{RF_MAGIC(0, "NVIDIA Tegra Profiler Report")}, "an Nsight Systems report", not_text, ""},
    {{RF_MAGIC(0, "SQLite format 3\0")}, "an SQLite database", not_text, ""},
};

struct rf_head rf_head_of(FILE *stream)
{
    struct rf_head head;
    head.count = fread(head.bytes, 1, sizeof head.bytes, stream);
    fseek(stream, -(long)head.count, SEEK_CUR);
    return head;
}

bool rf_head_has(const struct rf_head *head, struct rf_signature signature)
{
    return head->count >= signature.offset + signature.bytes &&
           memcmp(head->bytes + signature.offset, signature.magic, signature.bytes) == 0;
}

enum rf_status rf_refuse_binary(const struct rf_head *head, struct rf_error *err)
{
    for (const struct binary *b = binaries; b < binaries + RF_COUNT(binaries); b++)
        if (rf_head_has(head, b->signature) &&
            memmem(head->bytes, head->count, b->also_holds, strlen(b->also_holds)))
            return RF_FAIL(err, RF_ERR_INPUT, "is %s; %s", b->name, b->remedy);
    return RF_OK;
}
