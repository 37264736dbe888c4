#include <unistd.h>

#include "base/environment.h"
#include "support/support.h"

SUITE(environment);

Test(environment, a_setting_replaces_or_removes_only_the_variable_of_its_whole_name)
{
    char **own = environ;
    environ = (char *[]){"A=1", "AB=2", "C=3", "CD=4", NULL};
    char **changed = rf_environment_with((const char *const[]){"A=5", "C", "E=", NULL});
    environ = own;
    char words[64] = "";
    for (char **variable = changed; *variable; variable++)
        RF_APPEND(words, " ", *variable);
    cr_assert_str_eq(words, "AB=2 CD=4 A=5 E=");
    free(changed);
}
