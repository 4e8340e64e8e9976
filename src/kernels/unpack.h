/* The buffers behind reading_unpack. */
#pragma once

/* Frees those that are not in use. */
void unpack_free_buffers(void);
