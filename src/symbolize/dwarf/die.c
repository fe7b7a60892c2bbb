#include "symbolize/dwarf/die.h"

#include "base/bisect.h"

/* Real chains have three or four links; a damaged one may be a loop. */
enum { MOST_LINKS = 16 };

struct die_list {
    VECTOR(Dwarf_Die) dies; /* in the order of their bytes */
};

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr(die, attribute, &found));
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, attribute, &found), &number) == 0 ? number : 0;
}

/* Before 0.196, libdw follows a DWARF 5 link to a supplementary file into the wrong file. */
static Dwarf_Die *follow_into_supplement(const Dwarf_Attribute *link, Dwarf_Die *target)
{
    Dwarf *supplement = dwarf_getalt(dwarf_cu_getdwarf(link->cu));
    Dwarf_Attribute as_number = *link;
    as_number.form = link->form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
    Dwarf_Word offset;
    if (!supplement || dwarf_formudata(&as_number, &offset) != 0)
        return NULL;
    return dwarf_offdie(supplement, offset, target);
}

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute link;
    if (!dwarf_attr(die, attribute, &link))
        return false;
    bool is_supplementary = link.form == DW_FORM_ref_sup4 || link.form == DW_FORM_ref_sup8;
    Dwarf_Die result;
    if (!(is_supplementary ? follow_into_supplement(&link, &result)
                           : dwarf_formref_die(&link, &result)))
        return false;
    *target = result;
    return true;
}

static bool move_towards_declaration(Dwarf_Die *die)
{
    return die_follow(die, DW_AT_abstract_origin, die) ||
           die_follow(die, DW_AT_specification, die) || die_follow(die, DW_AT_signature, die);
}

bool die_inherit(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *found)
{
    Dwarf_Die holder = *die;
    for (int i = 0; i < MOST_LINKS; i++) {
        if (dwarf_attr(&holder, attribute, found))
            return true;
        if (!move_towards_declaration(&holder))
            break;
    }
    return false;
}

const char *die_inherit_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    return die_inherit(die, attribute, &found) ? dwarf_formstring(&found) : NULL;
}

uint64_t die_inherit_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return die_inherit(die, attribute, &found) && dwarf_formudata(&found, &number) == 0 ? number
                                                                                        : 0;
}

Dwarf_Die die_origin(Dwarf_Die die)
{
    for (int i = 0; i < MOST_LINKS && die_follow(&die, DW_AT_abstract_origin, &die); i++)
        continue;
    return die;
}

Dwarf_Die die_declaration(Dwarf_Die die)
{
    for (int i = 0; i < MOST_LINKS && move_towards_declaration(&die); i++)
        continue;
    return die;
}

void die_walk(Dwarf_Die *root, uint32_t inherited, die_visitor *visit, void *context)
{
    struct level {
        Dwarf_Die die;
        uint32_t inherited;
    } level = {.inherited = inherited};
    AUTO_VECTOR VECTOR(struct level) above = {0};
    const char *reached = root->addr;
    bool has_die = dwarf_child(root, &level.die) == 0;
    while (has_die || above.count) {
        if (!has_die) {
            level = above.items[--above.count];
        } else if ((const char *)level.die.addr > reached) { /* else a sibling link is damaged */
            reached = level.die.addr;
            struct level below = {.inherited = level.inherited};
            if (visit(context, &level.die, &below.inherited) && above.count < DIE_MOST_NESTING &&
                dwarf_child(&level.die, &below.die) == 0) {
                vector_push(&above, level);
                level = below;
                continue;
            }
        }
        has_die = dwarf_siblingof(&level.die, &level.die) == 0;
    }
}

static const struct die_list *children_of(struct die_parents *parents, Dwarf_Die *parent)
{
    uint32_t id = key_pool_intern(&parents->listed, &parent->addr);
    if (id == parents->children.count) {
        struct die_list list = {0};
        Dwarf_Die child;
        die_foreach_child (child, parent)
            vector_push(&list.dies, child);
        vector_push(&parents->children, list);
    }
    return &parents->children.items[id];
}

static bool starts_by(const void *child, const void *die)
{
    return (const char *)((const Dwarf_Die *)child)->addr <=
           (const char *)((const Dwarf_Die *)die)->addr;
}

/* The child that is the entry or holds it, or NULL. */
static const Dwarf_Die *child_around(const struct die_list *list, const Dwarf_Die *die)
{
    size_t earlier = vector_count_preceding(&list->dies, starts_by, die);
    return earlier ? &list->dies.items[earlier - 1] : NULL;
}

bool die_parent(struct die_parents *parents, Dwarf_Die *die, Dwarf_Die *parent)
{
    Dwarf_Die around;
    if (!dwarf_diecu(die, &around, NULL, NULL))
        return false;
    for (int depth = 0; depth < DIE_MOST_NESTING; depth++) {
        const Dwarf_Die *child = child_around(children_of(parents, &around), die);
        if (!child)
            break;
        if (child->addr == die->addr) {
            *parent = around;
            return true;
        }
        around = *child;
    }
    return false;
}

void die_parents_deinit(struct die_parents *parents)
{
    vector_foreach (list, &parents->children)
        vector_deinit(&list->dies);
    vector_deinit(&parents->children);
    key_pool_deinit(&parents->listed);
}
