import typer

app = typer.Typer()


@app.command()
def languages() -> None:
    """List the languages: code, name, script, tokenizer and min count."""
    from alcembed.languages import LANGUAGES

    row = "{:<5} {:<22} {:<7} {:<11} {:>9}".format
    print(row("code", "name", "script", "tokenizer", "min count"))
    for each in LANGUAGES.values():
        print(row(each.code, each.name, each.script, each.tokenizer, each.min_count))
