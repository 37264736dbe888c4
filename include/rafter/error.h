/* How rafter's functions report failure. */
#ifndef RAFTER_ERROR_H
#define RAFTER_ERROR_H

enum rf_status {
    RF_OK,
    RF_ERR_CHECK,       /* a result was wrong or impossible */
    RF_ERR_INPUT,       /* a bad argument or file */
    RF_ERR_GPU,         /* the driver, the card or one of NVIDIA's libraries failed */
    RF_ERR_UNAVAILABLE, /* nothing is broken, but this card or its free memory cannot do it */
    RF_ERR_SYSTEM,      /* the host refused: memory, a write, a process */
    RF_ERR_INTERRUPTED,
};

/* Owned by the caller, and filled whenever a function returns anything but RF_OK. */
struct rf_error {
    char message[511];          /* one line: the cause and, where there is one, the remedy */
    unsigned char failure_code; /* for rafter's own use */
    int vendor_code;            /* the failing NVIDIA library's own code, or 0 */
};

#endif
