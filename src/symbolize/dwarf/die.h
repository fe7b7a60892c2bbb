/* Reading and walking DWARF's entries. libdw's own helpers for inherited attributes are avoided:
 * on a skeleton unit they open whatever path it names. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/pool.h"

/* Entries nested deeper than this are ignored. */
enum { DIE_MOST_NESTING = 1024 };

/* An attribute of the entry itself: NULL, 0 or false if it has none. */
const char *die_text(Dwarf_Die *die, unsigned attribute);
uint64_t die_number(Dwarf_Die *die, unsigned attribute);
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);

/* Finds the attribute on the entry, or on the abstract instance or declaration behind it. */
bool die_inherit(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *found);
const char *die_inherit_text(Dwarf_Die *die, unsigned attribute);
uint64_t die_inherit_number(Dwarf_Die *die, unsigned attribute);

/* The abstract instance of which this is a copy, or the entry itself. */
Dwarf_Die die_origin(Dwarf_Die die);

/* The entry's declaration, whose parent is the namespace, class or function that declares it. */
Dwarf_Die die_declaration(Dwarf_Die die);

static inline bool tag_is_class(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* Runs the statement after it with `child`, a Dwarf_Die variable, as each child in turn. */
#define die_foreach_child(child, parent)                                                           \
    for (int child##_status = dwarf_child(parent, &(child)); child##_status == 0;                  \
         child##_status = dwarf_siblingof(&(child), &(child)))

/* Returns whether to visit the entry's children too. `*inherited` comes from the parent's visit,
 * and whatever this visit leaves there is passed to the children. */
typedef bool die_visitor(void *context, Dwarf_Die *die, uint32_t *inherited);

/* Visits what lies below `root`, parents first. */
void die_walk(Dwarf_Die *root, uint32_t inherited, die_visitor *visit, void *context);

/* Entries do not point to their parents, so those are found from the top of the unit, and the
 * lists of children on the way are kept. A zeroed one is empty and ready. */
struct die_parents {
    KEY_POOL(void *) listed;
    VECTOR(struct die_list) children;
};

/* Finds the entry's parent. Fails for the top entry of a unit. */
bool die_parent(struct die_parents *parents, Dwarf_Die *die, Dwarf_Die *parent);
void die_parents_deinit(struct die_parents *parents);
