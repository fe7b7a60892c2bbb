#include "profile/module.h"

enum module_kind module_kind_of_path(struct slice path)
{
    static const char *const anonymous[] = {"[",       "//anon", "/anon_hugepage", "/dev/zero",
                                            "/memfd:", "/SYSV",  "anon_inode:",    NULL};
    if (slice_equals(path, "[vdso]") || slice_equals(path, "[vsyscall]") ||
        slice_starts_with(path, "linux-vdso.so"))
        return MODULE_VDSO;
    if (slice_starts_with(path, KERNEL_MODULE_PATH))
        return MODULE_KERNEL;
    return path.size == 0 || slice_starts_with_any(path, anonymous) ? MODULE_ANONYMOUS
                                                                    : MODULE_FILE;
}
