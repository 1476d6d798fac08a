"""The command line: options in, text and an exit code out."""

import io
import json
import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from . import api
from .collector import collect_seldom
from .display import showing_progress
from .effort import Effort
from .errors import Error
from .options import ADAPTERS, EFFORTS, KEM_ADAPTERS, bench_choices, readable_specs
from .targets import FOLDERS
from .version import VERSION

FAILED = 1  # stale output, or a kernel that is wrong
REFUSED = 2  # also what click gives a bad option
UNPROVED = 3
INTERRUPTED = 130  # 128 + SIGINT, as a shell reports it
BROKEN_PIPE = 141  # 128 + SIGPIPE

_SEVERAL = "Override the spec's own. `all`, or a list with commas, puts several in one output."

_CHECK = "Write nothing; exit 1 if output is stale or missing."
_OF_KEM_PROOFS = {"spec", "prefix", "cc", "cflags", "target", "effort"}

Paths = tuple[str, ...]
T = TypeVar("T")


class _Commands(click.Group):
    """Turns what can go wrong in any command into a message and an exit code."""

    def invoke(self, context: click.Context) -> None:
        try:
            super().invoke(context)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python flushes once more as it exits, and would report the same failure.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(BROKEN_PIPE)
        except (Error, OSError) as error:
            click.echo(f"error: {error}", err=True)
            sys.exit(REFUSED)


def _effort_option(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--effort",
        type=click.Choice(EFFORTS),
        default=default,
        show_default=True,
        help="quick builds sooner and gives slower code. Both are proved.",
    )


def _target_option(
    purpose: str = "Override the spec's own.", multiple: bool = False
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--target", metavar=f"[{'|'.join(FOLDERS)}]", multiple=multiple, help=purpose
    )


def _spec_options(
    command: Callable[..., None], comparing: bool = False, several: bool = False
) -> Callable[..., None]:
    purpose = _SEVERAL if several else "Override the spec's own." + " May be repeated." * comparing
    options = (
        click.option(
            "--spec",
            "specs",
            metavar="FILE...",
            multiple=True,
            required=not comparing,
            help="Spec files, folders of them, or names from `ntrugen list`.",
        ),
        # A shell expands `--spec *.yaml` to one option and then bare arguments.
        click.argument("more_specs", nargs=-1, metavar=""),
        _target_option(purpose, comparing),
        _effort_option("full"),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="ntrugen %(version)s")
def commands() -> None:
    """Generate proved multipliers for NTRU and NTRU Prime from a chain of transforms.

    \b
    Start with:
      ntrugen list
      ntrugen build --spec NAME
    """


@commands.command()
@partial(_spec_options, several=True)
@click.option("--out", metavar="DIR", default="out", show_default=True, help="The output folder.")
@click.option("--prefix", metavar="P", help="Start C names with P_ instead of NAME_.")
@click.option("--adapter", type=click.Choice(ADAPTERS), help="Add a wrapper for this host.")
@click.option("--max-code", metavar="BYTES", type=int, help="Fit each kernel into so much code.")
@click.option("--check", is_flag=True, help=_CHECK)
def build(specs: Paths, more_specs: Paths, out: str, check: bool, **options: Any) -> None:
    """Write NAME.c, NAME.h and NAME.json for each spec."""
    if check:
        _report_differences(_run(api.check, specs + more_specs, out, **options), out)
        return
    for path in _run(api.build, specs + more_specs, out, **options):
        click.echo(path)


def _report_differences(differences: dict[Path, str], out: str) -> None:
    for path, difference in differences.items():
        click.echo(f"{path}: {difference}")
    if differences:
        click.echo("Run the same command without --check to regenerate.")
        sys.exit(FAILED)
    click.echo(f"{out} is up to date.")


@commands.command()
@click.argument("scheme")
@click.option("--out", metavar="DIR", required=True, help="The output folder.")
@click.option("--spec", metavar="FILE", help="Other chains for the scheme's ring.")
@_target_option(_SEVERAL)
@_effort_option("full")
@click.option("--prefix", metavar="P", help="Start C names with P_ instead of SCHEME_.")
@click.option("--adapter", type=click.Choice(KEM_ADAPTERS), help="Write it as this host takes it.")
@click.option("--single-file", is_flag=True, help="Write one .c and one .h.")
@click.option("--max-code", metavar="BYTES", type=int, help="Fit it into so much code.")
@click.option("--max-stack", metavar="BYTES", type=int, help="Fit it into so much stack.")
@click.option("--check", is_flag=True, help=_CHECK)
def kem(scheme: str, out: str, check: bool, **options: Any) -> None:
    """Write a whole KEM as a folder of C.

    SCHEME is a round-3 parameter set of sntrup, ntrulpr, ntruhps or ntruhrss, by its usual name.
    """
    if check:
        _report_differences(_run(api.check_kem, scheme, out, **options), out)
        return
    for path in _run(api.build_kem, scheme, out, **options):
        click.echo(path)


@commands.command()
@click.option(
    "--spec", metavar="FILE", required=True, help="A spec file, or a name from `ntrugen list`."
)
@_target_option()
@_effort_option("quick")
@click.option("--html", metavar="FILE", help="Also write it all as one page, with diagrams.")
def explain(spec: str, **options: Any) -> None:
    """Show a spec's tree of rings, proved bounds and modelled costs."""
    click.echo(str(_run(api.explain, spec, **options)))


@commands.command()
@click.argument("ring", required=False)
@click.option("--q", metavar="Q", help="With --modulus, a ring that has no name.")
@click.option("--modulus", metavar="POLYNOMIAL", help='Monic, such as "x^701 - x - 1".')
@click.option("--name", metavar="NAME", help="The name in the saved spec.")
@click.option(
    "--kernel",
    "kernels",
    metavar="[mul|mul_small|mul3]",
    multiple=True,
    help="May be repeated.  [default: all of a standard ring's, or else mul]",
)
@click.option("--shape", metavar="ROWS,COLUMNS", help="Of a matrix that multiplies a vector.")
@_target_option("What to search for.")
@_effort_option("full")
@click.option("--top", metavar="N", default=api.TOP, show_default=True, help="Chains to prove.")
@click.option("--max-stack", metavar="BYTES", type=int, help="Fit each kernel into so much stack.")
@click.option("--max-code", metavar="BYTES", type=int, help="Fit each kernel into so much code.")
@click.option(
    "--jobs",
    metavar="N",
    default=min(os.cpu_count() or 1, 4),
    help="Processes that lower chains.  [default: one for each core, up to 4]",
)
@click.option("--save", metavar="FILE", help="Write the winners as a spec.")
@click.option("--html", metavar="FILE", help="Write a page that plots the trade-offs.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the table.")
def explore(as_json: bool, **options: Any) -> None:
    """Search for the fastest chains in a standard RING, or in any other."""

    def show(found: Any) -> None:
        click.echo(json.dumps(found.data, indent=2) if as_json else str(found))

    try:
        show(_run(api.explore, **options))
    except KeyboardInterrupt as interrupt:
        for best_so_far in interrupt.args:
            show(best_so_far)
        raise


@commands.command()
def schema() -> None:
    """Print the JSON Schema of a spec, for editors."""
    click.echo(json.dumps(api.schema(), indent=2))


@commands.command("list")
def list_specs() -> None:
    """Show the bundled specs."""
    from .spec import load
    from .tables import table

    rows: list[tuple[str, str, str]] = []
    for folder, specs in groupby(api.bundled_specs().items(), key=lambda item: item[1].parent):
        rows += [("", "", ""), (folder.name.upper() if rows else "NAME", "RING", "KERNELS")]
        for name, path in specs:
            spec = load(path)
            kinds = ", ".join(kernel.contract.kind for kernel in spec.kernels)
            rows.append((name, str(spec.ring), kinds))
    click.echo("\n".join(table(rows[1:], labels=3)))


@commands.command()
@_spec_options
def test(specs: Paths, more_specs: Paths, **options: Any) -> None:
    """Compile each spec's kernels and run the C harness on them."""
    passed = True
    for path in readable_specs(specs + more_specs, [options["target"]]):
        report = _run(api.test, path, **options)
        click.echo(str(report))
        passed &= report.passed
    if not passed:
        sys.exit(FAILED)


@commands.command()
@partial(_spec_options, comparing=True)
@click.option("--kem", "scheme", metavar="SCHEME", help="Measure a whole KEM.")
@click.option("--max-code", metavar="BYTES", type=int, help="With --kem, as for `kem`.")
@click.option("--max-stack", metavar="BYTES", type=int, help="With --kem, as for `kem`.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option("--export", metavar="DIR", help="Write a folder that times it on another machine.")
def bench(
    specs: Paths,
    more_specs: Paths,
    target: tuple[str, ...],
    effort: Effort,
    scheme: str | None,
    as_json: bool,
    export: str | None,
    **limits: Any,
) -> None:
    """Print cycles, stack and code size, beside the published record.

    Cycles are modelled, and also measured if this machine can run the code. Several specs or
    targets give one table that compares them.
    """
    if not specs and (scheme is None or more_specs):
        raise click.UsageError("Missing option '--spec', or '--kem' with one scheme.")
    if set(limits.values()) != {None} and (scheme is None or export is not None):
        raise click.UsageError("--max-code and --max-stack need --kem, and no --export.")
    if export is not None:
        if as_json:
            raise click.UsageError("--export prints no figures, so leave out --json.")
        options = {"scheme": scheme, "targets": target, "effort": effort}
        for path in _run(api.export_benchmark, specs + more_specs, export, **options):
            click.echo(path)
        return
    measure: Callable[..., Any] = api.benchmark
    if scheme is not None:
        measure = partial(api.benchmark_kem, scheme, **limits)
    results = [
        (spec, _run(measure, spec=spec, target=name, effort=effort))
        for spec, name in bench_choices(specs + more_specs, scheme, target)
    ]
    from .bench.several import as_document, as_text

    click.echo(json.dumps(as_document(results), indent=2) if as_json else as_text(results))


@commands.command()
@click.argument("file", required=False)
@click.option("--spec", metavar="FILE", help="A spec file, or a name from `ntrugen list`.")
@click.option("--kem", "scheme", metavar="SCHEME", help="Follow the secrets of a whole KEM.")
@click.option("--prefix", metavar="P", help="With --kem, its C names start with P_.")
@click.option("--ring", metavar="NAME", help="In place of a spec, a standard ring.")
@click.option("--q", metavar="Q", help="With --modulus, a ring that has no name.")
@click.option("--modulus", metavar="POLYNOMIAL", help='Monic, such as "x^701 - x - 1".')
@click.option("--kernel", metavar="KIND", help="Only this kernel: mul, mul_small or mul3.")
@click.option("--symbol", metavar="NAME", help="Its function, if that is not NAME_KIND.")
@click.option("--arguments", metavar="ORDER", help="Their order, if not result,left,right.")
@click.option("--length", type=int, metavar="N", help="Each array's length, with zero padding.")
@click.option(
    "--range",
    "ranges",
    metavar="ARRAY=LOW..HIGH",
    multiple=True,
    help="Of result, left or right, or `any`. May be repeated.",
)
@click.option("--writes-padding", is_flag=True, help="It may store zeros over that padding.")
@click.option(
    "--in-place/--no-in-place", default=True, help="Whether the result may be an operand."
)
@click.option("--constant-tables", is_flag=True, help="Trust that no code changes its tables.")
@click.option("--cc", metavar="COMMAND", help="With no FILE, the C compiler.")
@click.option("--cflags", metavar="FLAGS", help="With no FILE, its flags.  [default: -O2]")
@_target_option("With no FILE, what to build for.")
@_effort_option("full")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def prove(file: str | None, scheme: str | None, as_json: bool, **options: Any) -> None:
    """Prove the kernels in an AArch64 object or static executable, or a KEM's constant time.

    With no FILE, it builds the spec or the KEM and compiles that. The exit code is 0 for proved, 1
    for wrong and 3 for could not prove.
    """
    work: Callable[..., Any] = (
        api.prove_object if scheme is None else partial(api.prove_kem, scheme)
    )
    taken = options.keys() - {"prefix"} if scheme is None else _OF_KEM_PROOFS
    context = click.get_current_context()
    for each in context.command.params:
        is_given = context.get_parameter_source(each.name or "") != ParameterSource.DEFAULT
        if is_given and each.name in options.keys() - taken:
            how = "needs" if scheme is None else "does not go with"
            raise click.UsageError(f"{(each.secondary_opts or each.opts)[0]} {how} --kem.")
    report = _run(work, file=file, **{name: options[name] for name in taken})
    click.echo(json.dumps(report.as_dict()) if as_json else str(report))
    sys.exit({"proved": 0, "wrong": FAILED, "could not prove": UNPROVED}[report.verdict])


def _run(work: Callable[..., T], /, *arguments: Any, **options: Any) -> T:
    with showing_progress():
        return work(*arguments, **options)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a path may not fit the locale
    collect_seldom()
    commands(prog_name="ntrugen")
