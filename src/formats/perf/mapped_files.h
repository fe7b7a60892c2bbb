/* Which file was mapped last at each path. perf lists build ids by path, and reads them when the
 * recording ends. So if a program was rebuilt meanwhile, the id is true only of its last build. */
#pragma once

#include "profile/builder.h"

/* A new file often gets the inode of the one that it replaces, but with another generation. */
struct file_identity {
    uint64_t inode; /* 0 if unknown, like `generation` */
    uint64_t generation;
};

struct mapped_path {
    struct file_identity last;
    bool had_other_file;
};

/* A zeroed one is empty and ready. It holds no ids of the recording. */
struct mapped_files {
    struct blob_pool paths;
    VECTOR(struct mapped_path) by_path;
    bool is_complete;     /* it has seen the whole recording, which is being read again */
    bool has_replacement; /* some path has had several files */
};

/* Notes a mapping. If its file is known to have been replaced later, the mapping loses the build id
 * and the inode that now belong to the successor. */
void mapped_files_add(struct mapped_files *files, struct mapping_description *mapping,
                      struct file_identity file);

bool mapped_files_had_several(const struct mapped_files *files, struct slice path);

void mapped_files_deinit(struct mapped_files *files);
