/* Prints the constants that a case's yarn is given, so that another program can match them. */
#include <stdio.h>

#include "case/case.h"
#include "yarn/material.h"

int main(int argc, char **argv) {
    ks_team team = ks_team_alone();
    ks_case the_case;
    ks_error error = {KS_BAD_INPUT, "usage: print_material CASE"};
    if (argc != 2 || !ks_case_load(&team, argv[1], NULL, &the_case, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return (int)error.status;
    }
    ks_material yarn = ks_material_of(&the_case.settings, &the_case.chart, 0);
    printf("{\"stretching\": %.9g, \"bending\": %.9g, \"reach\": %.9g, \"contact\": %.9g,"
           " \"support\": %.9g, \"tie\": %.9g}\n",
           yarn.stretching, yarn.bending, yarn.reach, yarn.contact_stiffness,
           yarn.support_stiffness, yarn.tie_stiffness);
    ks_case_release(&the_case);
    return 0;
}
