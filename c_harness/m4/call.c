/* Calls a kernel on Cortex-M4 with junk in its registers, and checks those that it must keep. */
#include "../harness.h"

/* The assembly below relies on this layout. */
struct registers {
    int32_t sp;
    int32_t core[8]; /* r4 to r11 */
    int32_t floating[32];
};

struct registers registers_before, registers_after;

void call_between_snapshots(void *result, const void *left, const void *right,
                            void (*kernel)(void));

__asm__(".pushsection .text\n"
        ".syntax unified\n"
        ".fpu fpv4-sp-d16\n"
        ".balign 4\n"
        ".thumb_func\n"
        ".global call_between_snapshots\n"
        "call_between_snapshots:\n"
        "    push {r3-r11, lr}\n" /* r3 keeps the stack aligned to 8 bytes */
        "    vpush {s16-s31}\n"
        "    ldr ip, =registers_before\n"
        "    str sp, [ip], #4\n"
        "    ldm ip!, {r4-r11}\n"
        "    vldm ip, {s0-s31}\n"
        "    blx r3\n"
        "    ldr ip, =registers_after\n"
        "    str sp, [ip], #4\n"
        "    stm ip!, {r4-r11}\n"
        "    vstm ip, {s0-s31}\n"
        "    ldr ip, =registers_before\n"
        "    ldr sp, [ip]\n"
        "    vpop {s16-s31}\n"
        "    pop {r3-r11, pc}\n"
        ".ltorg\n"
        ".popsection\n");

void checked_call(void *result, const void *left, const void *right, void (*kernel)(void)) {
    for (int i = 0; i < 8; i++)
        registers_before.core[i] = random_within(1, INT32_MAX - 1);
    for (int i = 0; i < 32; i++)
        registers_before.floating[i] = random_within(1, INT32_MAX - 1);

    call_between_snapshots(result, left, right, kernel);

    if (registers_after.sp != registers_before.sp)
        harness_reject("sp is off by %d bytes on return", registers_after.sp - registers_before.sp);
    for (int i = 0; i < 8; i++)
        if (registers_after.core[i] != registers_before.core[i])
            harness_reject("r%d is not preserved", 4 + i);
    for (int i = 16; i < 32; i++)
        if (registers_after.floating[i] != registers_before.floating[i])
            harness_reject("s%d is not preserved", i);
}
