/* One compiled kernel, as any reader or driver describes it. */
#pragma once

#include "base/memory.h"
#include "base/numbers.h"

/* An unknown number is UNKNOWN and an unknown text is NULL. Sizes are bytes. */
typedef struct {
    const char *file;   /* as the user would name it; a member is "libx.a(y.o)" */
    const char *image;  /* what it was built for: sm_90a, gfx90a:xnack- */
    const char *symbol; /* as linked */
    const char *name;   /* demangled in full, or else the symbol */
    uint32_t targets;   /* bit n: the nth device asked for would run this code */

    int32_t regs; /* per thread; on AMD the VGPRs, without the AGPRs */
    int32_t sgprs, agprs, warp_size;
    int32_t reserved_regs; /* AMD: the VGPRs and AGPRs that a wave is given, if more than it uses */
    int32_t barriers;
    int32_t static_smem;  /* without what the driver reserves */
    int32_t dynamic_smem; /* 0 if it takes none; UNKNOWN if it may, and no file says how much */
    int32_t local_bytes, spill_bytes;
    Answer spills;

    int32_t launch_bound;      /* the most threads that it was compiled for */
    int32_t required_block[3]; /* zero unless it runs at one size only */
    int32_t cluster[3];        /* zero unless it runs in clusters of one shape only */
    int32_t cluster_bound;     /* the most blocks in a cluster that it was compiled for, or 0 */
    bool cu_mode;
    bool unlinked; /* the device linker may yet raise its registers, barriers and shared memory */
    bool calls_unlinked;     /* and it may call functions, whose needs only the linker adds */
    int32_t unlinked_digest; /* then that of its whole KernelSet, or UNKNOWN */
    bool from_log;           /* which has neither launch bounds nor clusters */

    const char *cache_key; /* Triton */
    int32_t stages;
    int32_t preferred_multiple; /* OpenCL */
    int32_t reg_cap;            /* the --max-regs value that it was compiled under */
} Kernel;

typedef struct {
    LIST_OF(Kernel) kernels;
    /* One line each, starting with the file's name. A problem is input that could not be read,
       and means exit status 2. A note is not: "only PTX for this device", for one. */
    LIST_OF(const char *) problems;
    LIST_OF(const char *) notes;
    size_t missed_modules; /* with no machine code for some device; the notes name them */
    /* The sum of checksums of the unlinked code that calls or is called. */
    uint32_t unlinked_digest;
    Arena arena; /* owns every text above */
} KernelSet;

enum { MAX_TARGETS = 32 };
/* What any NVIDIA kernel can use. */
enum { MOST_REGS = 255, MOST_BARRIERS = 16 };

/* A kernel of which nothing is known yet. */
Kernel kernel_new(void);

/* Only an OpenCL driver tells a preferred multiple. */
static inline bool built_by_driver(const Kernel *kernel)
{
    return kernel && kernel->preferred_multiple != UNKNOWN;
}

/* nvcc's tags on what is private to a source file. They hold the names of other things. */
#define STATIC_PREFIX "__nv_static_"
#define ANONYMOUS_MARK "_GLOBAL__N_"
#define INTERNAL_MARK "_INTERNAL"

/* Whether a kernel's readable name or its symbol holds `text`. */
bool kernel_matches(const Kernel *kernel, const char *text);
/* Where a readable name's parameter list starts, or the end of a name that has none. */
size_t parameters_start(const char *name);

bool kernel_set_has_match(const KernelSet *set, const char *text);
/* Appends all of `from`, which is left empty. */
void kernel_set_adopt(KernelSet *set, KernelSet *from);
void kernel_set_free(KernelSet *set);
