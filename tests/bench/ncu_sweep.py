"""The peer's side of a sweep: ncu_sweep.py BLOCKS REGS SMEM, each FIRST:END:STEP."""

import itertools
import sys

import ncu_occupancy

calculator = ncu_occupancy.OccupancyCalculator(9, 0)
axes = [range(*map(int, axis.split(":"))) for axis in sys.argv[1:]]
for block, regs, smem in itertools.product(*axes):
    launch = ncu_occupancy.OccupancyParameters(
        threads_per_block=block, registers_per_thread=regs, shared_mem_per_block=smem,
        shared_mem_size=233472)
    print(f"{block},{regs},{smem},{calculator.get_sm_occupancy(launch)}")
