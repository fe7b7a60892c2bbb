#include "self_profile.h"

void outer(void);

int main(void)
{
    outer();
    self_profile_write();
    return 0;
}
