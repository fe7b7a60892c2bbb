#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/output_file.h"
#include "unit.h"

enum { FILE_BYTES = 1 << 18 };

struct mapped {
    char path[sizeof P_tmpdir "/watch-XXXXXX"];
    int descriptor;
    struct contents contents;
};

static struct mapped map_new_file(void)
{
    struct mapped file = {P_tmpdir "/watch-XXXXXX"};
    file.descriptor = mkstemp(file.path);
    AUTO_BUFFER struct buffer bytes = {0};
    buffer_repeat(&bytes, "x", FILE_BYTES);
    assert_no_error(descriptor_write(file.descriptor, buffer_slice(&bytes)));
    assert_no_error(contents_map(file.path, &file.contents));
    unlink(file.path);
    watch_catch_faults();
    return file;
}

static void mapped_deinit(struct mapped *file)
{
    contents_deinit(&file->contents);
    close(file->descriptor);
}

static void assert_change_is_told_once(const struct mapped *file)
{
    struct error *error = watch_take_change();
    assert_true(error && string_starts_with(error->message, file->path));
    error_destroy(error);
    assert_false(interrupt_pending());
    assert_no_error(watch_take_change());
}

TEST(what_a_file_loses_in_mid_read_is_zeros_and_ends_the_work)
{
    CLEANUP(mapped_deinit) struct mapped file = map_new_file();
    assert_int_equal(ftruncate(file.descriptor, FILE_BYTES / 2), 0);
    assert_int_equal(strlen(file.contents.bytes.data), FILE_BYTES / 2);
    assert_true(interrupt_pending());
    assert_change_is_told_once(&file);
}

TEST(a_loss_within_the_last_page_is_told_even_after_unmapping)
{
    CLEANUP(mapped_deinit) struct mapped file = map_new_file();
    assert_int_equal(ftruncate(file.descriptor, FILE_BYTES - 1), 0);
    contents_deinit(&file.contents);
    assert_change_is_told_once(&file);
}

TEST(a_file_that_only_grows_has_not_changed)
{
    CLEANUP(mapped_deinit) struct mapped file = map_new_file();
    assert_no_error(descriptor_write(file.descriptor, slice_of("more")));
    assert_no_error(watch_take_change());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_file_loses_in_mid_read_is_zeros_and_ends_the_work),
        cmocka_unit_test(a_loss_within_the_last_page_is_told_even_after_unmapping),
        cmocka_unit_test(a_file_that_only_grows_has_not_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
