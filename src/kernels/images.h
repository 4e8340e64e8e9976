/* Which compiled code a GPU can load. */
#pragma once

/* 0 if a device of architecture `target` cannot run `image`; of several it loads the highest.
   PTX and link-time IR are ranked among their own kind. `target` is NULL for a CPU. */
int image_rank(const char *image, const char *target);
