/*
 * A script for a drgn before 0.0.23, which cannot list the modules of Linux 6.4 and later. It takes
 * -s, -q and a script as drgn does. While it loads those files, struct module has its old members.
 */
#pragma once

extern const char drgn_hook[];
