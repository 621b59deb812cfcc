"""The options that several subcommands share."""

from typing import Annotated, Literal

import typer

Env = Annotated[str, typer.Option(help="grid, secops or deception.")]
Tasks = Annotated[
    str | None, typer.Option("--tasks", "--task", help="Numbers or names, such as 1,2 or 1-5.", show_default="all")
]
Level = Annotated[int, typer.Option(help="0 is the textbook story; 1 to 4 are drawn from the seed.")]
Seeds = Annotated[
    str, typer.Option(help="One seed (7), a range (0:200), or train, validation or test with a count (test:50).")
]
Grid = Annotated[str | None, typer.Option(help="Another network for the grid: a case's name or a MATPOWER file.")]
Options = Annotated[
    list[str] | None, typer.Option("--option", metavar="KEY=VALUE", help="Another argument for reset. May be repeated.")
]
Agent = Annotated[
    str, typer.Option(help="idle, random, expert, llm, your own as module:Class, or a trained adapter's folder.")
]
Url = Annotated[str | None, typer.Option(help="Play against this running server.", show_default="in process")]
Model = Annotated[str | None, typer.Option(help="The model that the llm agent asks.", show_default="MODEL_NAME")]
Fallback = Annotated[
    Literal["wait", "expert"],
    typer.Option(help="What plays when the model gives no action. With expert, the result is labelled as assisted."),
]
Ray = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Do the work on this running Ray cluster: auto, or HOST:PORT.")
]
View = Annotated[bool, typer.Option("--view", help="Show the text view at every step, as a model reads it.")]
