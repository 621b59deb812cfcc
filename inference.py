"""Play the tasks with a language model. See .env.example and `python inference.py --help`."""

from nexusgrid.cli._inference import app

if __name__ == "__main__":
    app()
