"""nnviz, nnviz run and nnviz train."""

import io
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from nnviz.app.launch import launch
from nnviz.basics.files import check_writable, write_file
from nnviz.basics.spreadsheet import to_csv
from nnviz.cli.flags import given_keywords, option_flags
from nnviz.cli.printout import printable, printout
from nnviz.errors import InputError
from nnviz.pipeline.result import Run
from nnviz.pipeline.run import run
from nnviz.pipeline.train import train

PLAIN_MARKS = str.maketrans({"→": "->", "·": "|", "−": "-", "–": "-", "×": "x"})

# Each output flag: its help, and how to write it.
OUTPUTS: dict[str, tuple[str, Callable[[Run, str], None]]] = {
    "predictions": (
        "Write each row's probabilities as CSV.",
        lambda result, path: write_file(path, to_csv(result.predictions())),
    ),
    "histograms": (
        "Write every histogram's counts as CSV.",
        lambda result, path: write_file(path, to_csv(result.histograms())),
    ),
    "report": ("Write one HTML file that opens offline, with no data rows.", Run.report),
    "report_with_rows": (
        "The same, with each row's probabilities.",
        lambda result, path: result.report(path, rows=True),
    ),
    "save": ("Write the model: .safetensors, .onnx, or a .py script.", Run.save),
}


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nnviz")
def commands() -> None:
    """See inside a feed-forward neural network, on your own data.

    With no command, or with just a file, it opens the dashboard.
    """


@commands.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free from 8501]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def app(file: Path | None, port: int | None, no_browser: bool) -> None:
    """Open the dashboard on 127.0.0.1."""
    launch(file, port, browser=not no_browser)


def _train_with_bar(source: str, **keywords: Any) -> Run:
    steps = 1000
    hidden = not sys.stderr.isatty()
    with click.progressbar(length=steps, label="Training", file=sys.stderr, hidden=hidden) as bar:

        def progress(done: int, total: int) -> None:
            if gain := steps * done // total - bar.pos:
                bar.update(gain)

        return train(source, progress=progress, **keywords)


def _add_command(name: str, action: Callable[..., Run], purpose: str) -> None:
    def execute(source: str, as_json: bool, **flags: Any) -> None:
        paths = {output: path for output in OUTPUTS if (path := flags.pop(output))}
        for path in paths.values():  # before a long run, not after it
            check_writable(path, source)
        result = action(source, **given_keywords(flags))
        for output, path in paths.items():
            OUTPUTS[output][1](result, path)
        text = json.dumps(result.summary(), allow_nan=False) if as_json else printout(result)
        is_unicode = (sys.stdout.encoding or "").lower().startswith("utf")
        click.echo(text if is_unicode else text.translate(PLAIN_MARKS))

    params = [
        click.Argument(["source"]),
        click.Option(["--json", "as_json"], is_flag=True, help="Print the summary as JSON."),
        *(
            click.Option([f"--{output.replace('_', '-')}"], metavar="FILE", help=text)
            for output, (text, _) in OUTPUTS.items()
        ),
        click.Option(["--model"], metavar="FILE", help="A model: .onnx, .safetensors or .npz."),
        *option_flags(),
    ]
    text = f"{purpose}\n\nSOURCE is a file or a sample's name, such as wine."
    commands.add_command(click.Command(name, callback=execute, params=params, help=text))


_add_command("run", run, "Pass a table through a network and measure every layer.")
_add_command("train", _train_with_bar, "Train a network, then measure every layer.")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe cannot take every character
        sys.stdout.reconfigure(errors="replace")
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in (*commands.commands, "-h", "--help", "--version"):
        arguments = ["app", *arguments]
    try:
        commands.main(arguments, "nnviz", standalone_mode=False)
    except click.ClickException as error:
        _refuse(f"{error.format_message()} See nnviz --help.")
    except InputError as error:
        _refuse(str(error))
    except click.Abort:
        sys.exit(130)


def _refuse(message: str) -> None:
    for line in f"nnviz: {message}".split("\n", 1):  # a second line holds code to copy
        click.echo(printable(line), err=True)
    sys.exit(2)
