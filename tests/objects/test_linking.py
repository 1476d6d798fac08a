"""An object is proved wherever a linker may put its sections, and whatever else it links."""

import pytest

from ntrugen import Error
from ntrugen.objects.aarch64 import load as load_image
from ntrugen.objects.symbols import find_kernel
from tests.support.objects import BY_HAND, LINKED, compiled, judged

# Each case leaves a mask in w9, which is 2047 wherever the code is right.
DATA = """
.section .masks, "a"; .balign 16; masks: .fill 16, 2, 2047
.section .loose, "a"; loose: .fill 8, 2, 2047
.section .paged, "a"; .balign 4096; paged: .fill 32, 2, 2047
.section .rodata.cst4, "aM", @progbits, 4; .balign 4; entry: .word 2047; .word 0x107ff
.section .rodata.str2.2, "aMS", @progbits, 2; .balign 2; .hword 2047, 0
wide: .hword 2047, 256, 1, 2047, 0, 2047, 0
.section .rodata.str1.1, "aMS", @progbits, 1; narrow: .byte 1, 255, 7, 0, 255, 7, 0
.section .pointers, "a"; .balign 8; whole: .quad masks + 2; near: .word masks - .
.section .defaults, "a"; .balign 2; .weak weak; weak: .hword 2047
.section .shared, "aG", @progbits, group, comdat; .balign 2; .global grouped; grouped: .hword 2047
.section .gnu.linkonce.r.once, "a"; .balign 2; .global once; once: .hword 2047
.comm common, 2, 2
.weak absent
.section .text.far, "ax"; .balign 4; far: ret
.global public; public: mov w9, 2047; ret
.weak overridable; overridable: mov w9, 2047; ret
.type memset, %gnu_indirect_function; .global memset; memset: ret
.text
"""
MASKS = "adrp x9, masks; add x9, x9, :lo12:masks"
GOOD = "mov w9, 2047"


def load(name):
    return f"adrp x9, {name}; ldrh w9, [x9, :lo12:{name}]"


def call(how):
    return f"mov x15, x30; {how}; mov x30, x15"


RIGHT = [
    load("masks + 18"),
    "adrp x9, masks; ldrh w9, [x9, :lo12:masks + 14]",  # 16 aligned bytes lie in one page
    "adrp x9, paged; ldrh w9, [x9, 48]",
    "adrp x9, :got:masks; ldr x9, [x9, :got_lo12:masks]; ldrh w9, [x9]",
    "adr x9, masks; orr x9, x9, 6; ldrh w9, [x9]",
    f"{MASKS}; and x9, x9, 15; add w9, w9, 2047",
    f"{MASKS}; cbz x9, 1f; {GOOD}; 1:",
    f"{MASKS}; add x10, x9, 2047; sub w9, w10, w9",
    "movz x9, :abs_g0_nc:masks; movk x9, :abs_g1_nc:masks; movk x9, :abs_g2_nc:masks;"
    " movk x9, :abs_g3:masks; ldrh w9, [x9]",
    "ldr x9, whole; ldrh w9, [x9]",
    "adr x10, near; ldrsw x9, [x10]; ldrh w9, [x10, x9]",
    "ldr w9, entry",
    "adr x9, wide; ldrh w9, [x9, 6]",  # clang takes a table that ends in its only zero for a string
    "adr x9, narrow; ldrh w9, [x9, 1]",
    "ldr w9, 1f; b 2f; 1: .word 2047; 2:",
    "adr x9, 1f; br x9; udf 0; 1: " + GOOD,
    call("bl public"),
]
# The first two are wrong if `masks` ends a page, and the others in most links.
DOUBTFUL = {
    "adrp x9, masks; ldrh w9, [x9, :lo12:masks + 16]": "where the linker puts .masks",
    "adrp x9, masks + 16; ldrh w9, [x9, :lo12:masks]": "where the linker puts .masks",
    "adrp x9, masks; ldrh w9, [x9, 0x560]": "an address depends on where the linker puts",
    f"{MASKS}; tbz x9, 4, 1f; 1: {GOOD}": "a branch depends on where the linker puts .masks",
    f"{MASKS}; and x9, x9, ~31; ldrh w9, [x9]": "where the linker puts .masks",
    f"{MASKS}; lsr x9, x9, 40; add w9, w9, 2047": "the result may depend on where the linker",
    f"{MASKS}; adr x10, loose; cmp x9, x10; b.lo 1f; 1: {GOOD}": "where the linker puts .loose",
    f"adr x9, .; tbz x9, 12, 1f; 1: {GOOD}": "where the linker puts .text",
    call("bl 1f; 1: tbz x30, 12, 2f; 2: " + GOOD): "where the linker puts .text",
    "adrp x9, .; ldrh w9, [x9]": "where the linker puts .text",
    load("loose"): "an address in .loose to be a multiple of 2",
    "adr x9, entry; ldrh w9, [x9, 4]": "past an entry of .rodata.cst4",
    "adr x9, wide; ldrh w9, [x9, 10]": "past an entry of .rodata.str2.2",
    "adr x9, wide; ldrh w9, [x9, -4]": "past an entry of .rodata.str2.2",
    "adr x9, narrow; ldrh w9, [x9, 4]": "past an entry of .rodata.str1.1",
    "ldr w9, 1f; 1: adr x10, masks": "reads an instruction that the linker changes",
    ".reloc ., R_AARCH64_ADD_ABS_LO12_NC, masks; ldrh w9, [x1]": "relocation meant for another",
    call("mov w16, 2047; bl far; mov w9, w16"): "no algebraic meaning",  # a veneer takes x16
    "b . + 0x10000": "a branch leaves its section",
    f"adrp x9, :got:absent; ldr x9, [x9, :got_lo12:absent]; cbz x9, 1f; 1: {GOOD}": "puts absent",
}
OTHERS = {
    f"{MASKS}; add x9, x9, 0x10, lsl 12; ldrh w9, [x9, -15]": ("wrong", "outside its tables"),
    "mov x9, 0x5560; movk x9, 0x42, lsl 16; ldrh w9, [x9]": ("wrong", "outside its tables"),
    load("weak"): ("refused", "needs weak, which is weak or common"),
    load("grouped"): ("refused", "needs grouped, which is weak or common"),
    load("once"): ("refused", "needs once, which is weak or common"),
    load("common"): ("refused", "needs common, which is weak or common"),
    call("bl overridable"): ("refused", "needs overridable, which is weak"),
    call("bl memset"): ("refused", "needs memset, which is an indirect function"),
}
CASES = dict.fromkeys(RIGHT, ("proved", ""))
CASES |= {code: ("could not prove", cause) for code, cause in DOUBTFUL.items()} | OTHERS


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    text = DATA + "".join(f"case{n}: {code}{BY_HAND}" for n, code in enumerate(CASES))
    return compiled(tmp_path_factory.mktemp("linking"), "cases.s", text, "-c")


@pytest.mark.parametrize("code", CASES)
def test_the_verdict_holds_for_every_link(cases, code):
    verdict, said = judged(cases, f"case{list(CASES).index(code)}")
    expected, cause = CASES[code]
    # A failing input at the one address that is run settles a doubt.
    assert verdict in (expected, expected.replace("could not prove", "wrong")), said
    assert cause in said


# What a file has beside ref_mul, and what is then taken for toy_mul.
BESIDE = {
    "": "ref_mul",
    ".set toy_mul, ref_mul": "toy_mul",
    ".type toy_mul, %gnu_indirect_function; toy_mul: ret": "toy_mul, which is an indirect function",
    ".type toy_mul, %object; toy_mul: ret": "toy_mul is not a function",
    ".data; toy_mul: .quad ref_mul; .text": "toy_mul is not a function",
    ".weak toy_mul; .set toy_mul, ref_mul": "toy_mul, which is weak",
    "b toy_mul": "toy_mul, which the file does not define",
    "_Z7toy_mulPtPKtS1_: ret": "no function toy_mul",
    "toy_mul.constprop.0: ret": "no function toy_mul",
    ".type fast_mul, %gnu_indirect_function; fast_mul: ret": "no function toy_mul",
}


def test_no_symbol_stands_in_for_the_expected_one(tmp_path):
    """The cases share a file, each with its own word for mul."""
    lines = (f"ref_mul: ret; {other}\n".replace("mul", f"mu{n}") for n, other in enumerate(BESIDE))
    image = load_image(compiled(tmp_path, "k.s", "".join(lines), "-c").read_bytes(), "k.o")
    for n, outcome in enumerate(BESIDE.values()):
        expected = outcome.replace("mul", f"mu{n}")
        if " " in expected:
            with pytest.raises(Error, match=expected):
                find_kernel(image, f"toy_mu{n}", f"mu{n}")
        else:
            assert find_kernel(image, f"toy_mu{n}", f"mu{n}").name == expected


@pytest.mark.parametrize("section", [".gnu.lto_.symtab.0", ".llvm.lto"])
def test_code_that_the_linker_would_compile_again_is_refused(tmp_path, section):
    text = f'toy_mul: {GOOD}{BY_HAND}.section {section}, "e"; .byte 0\n'
    verdict, said = judged(compiled(tmp_path, "k.s", text, "-c"))
    assert verdict == "refused" and "-fno-lto" in said


def test_a_local_function_does_not_hide_another_of_its_name(tmp_path):
    (tmp_path / "local.s").write_text(f"toy_mul: {GOOD}{BY_HAND}")
    text = ".global toy_mul, _start; .type toy_mul, %gnu_indirect_function; _start: toy_mul: ret\n"
    verdict, said = judged(compiled(tmp_path, "k.s", text, *LINKED, "local.s"))
    assert verdict == "refused" and "several symbols are called toy_mul" in said
