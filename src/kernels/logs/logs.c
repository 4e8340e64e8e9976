#include "kernels/logs/logs.h"

void read_log(Reading *reading, Bytes bytes)
{
    (void)reading;
    (void)bytes;
}
