/* The static libraries of elfutils 0.192, which Debian 13 ships, call these six functions, but they
 * were left out by mistake (sourceware.org bug 32293). configure has this file linked only where
 * a static program cannot be linked without it. Nothing in pexplore calls it.
 *
 * Each is the function of <search.h> with the same name. elfutils passes a struct that starts with
 * the tree's root. A lock follows, which is not needed, as threads never share a libelf or libdw
 * handle. */
#include <search.h>
#include <stddef.h>

typedef int compare_function(const void *left, const void *right);
typedef void free_function(void *node);

void eu_search_tree_init(void **root);
void eu_search_tree_fini(void **root, free_function *free_node);
void *eu_tsearch(const void *key, void **root, compare_function *compare);
void *eu_tfind(const void *key, void **root, compare_function *compare);
void *eu_tdelete(const void *key, void **root, compare_function *compare);
void eu_tdestroy(void **root, free_function *free_node);

void eu_search_tree_init(void **root)
{
    *root = NULL;
}

void eu_search_tree_fini(void **root, free_function *free_node)
{
    eu_tdestroy(root, free_node);
}

void *eu_tsearch(const void *key, void **root, compare_function *compare)
{
    return tsearch(key, root, compare);
}

void *eu_tfind(const void *key, void **root, compare_function *compare)
{
    return tfind(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, compare_function *compare)
{
    return tdelete(key, root, compare);
}

void eu_tdestroy(void **root, free_function *free_node)
{
    tdestroy(*root, free_node);
    *root = NULL;
}
