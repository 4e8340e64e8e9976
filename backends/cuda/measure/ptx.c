#include "backends/cuda/measure/ptx.h"

#include "base/numbers.h"

enum {
    LOWEST_CAP = 24,    /* ptxas raises a lower .maxnreg to this */
    REGS_HELD_BACK = 3, /* by ptxas, from Volta on */
};

/* A driver compiles old PTX for any later GPU, so the oldest serves them all, clusters included. */
void ptx_write_header(Writer *out)
{
    write_text(out, ".version 3.0\n"
                    ".target sm_30\n"
                    ".address_size 64\n"
                    ".extern .shared .align 4 .b8 pool[];\n");
}

static void write_count(Writer *out)
{
    write_format(out,
                 "  ld.param.u64 address, [tally];\n"
                 "  ld.volatile.global.u32 a, [address];\n"
                 "  setp.ne.u32 p, a, 0;\n"
                 "  @p ret;\n"
                 "  mov.u32 a, %%tid.x;\n"
                 "  mov.u32 b, %%tid.y;\n"
                 "  or.b32 a, a, b;\n"
                 "  mov.u32 b, %%tid.z;\n"
                 "  or.b32 a, a, b;\n"
                 "  setp.eq.u32 p, a, 0;\n"
                 "  mov.u32 a, %%smid;\n"
                 "  and.b32 a, a, %d;\n"
                 "  mad.wide.u32 slot, a, 4, address;\n"
                 "  @p red.global.add.u32 [slot+4], 1;\n"
                 "  mov.u32 a, %%clock;\n"
                 "WAIT:\n"
                 "  mov.u32 b, %%clock;\n"
                 "  sub.u32 b, b, a;\n"
                 "  setp.lt.u32 p, b, wait;\n"
                 "  @p bra WAIT;\n"
                 "  st.volatile.global.u32 [address], 1;\n"
                 "  membar.gl;\n"
                 "  ret;\n",
                 TALLY_SMS - 1);
}

/* This never runs. Volatile accesses keep their order, so all the values are live at once, and in
   shared memory they need no register for an address. The highest barrier sets the count. */
static void write_ballast(Writer *out, int values, int barriers)
{
    for (int i = 0; i < values; i++)
        write_format(out, "  ld.volatile.shared.u32 value%d, [pool];\n", i);
    if (barriers)
        write_format(out, "  bar.sync %d;\n", barriers - 1);
    for (int i = 0; i < values; i++)
        write_format(out, "  st.volatile.shared.u32 [pool], value%d;\n", i);
}

void ptx_write_probe(Writer *out, const char *name, int regs, int barriers)
{
    /* With more values than the cap has room for, every compiler uses all of it. */
    int values = regs >= LOWEST_CAP ? regs : (int)larger(regs - REGS_HELD_BACK, 1);
    write_format(out,
                 ".visible .entry %s(.param .u64 tally, .param .u32 cycles) .maxnreg %d\n"
                 "{\n"
                 "  .reg .pred p;\n"
                 "  .reg .u32 a, b, wait, value<%d>;\n"
                 "  .reg .u64 address, slot;\n"
                 "  ld.param.u32 wait, [cycles];\n"
                 "  setp.eq.u32 p, wait, 0;\n"
                 "  @p bra BALLAST;\n",
                 name, (int)larger(regs, LOWEST_CAP), values);
    write_count(out);
    write_text(out, "BALLAST:\n");
    write_ballast(out, values, barriers);
    write_text(out, "  ret;\n}\n");
}
