"""`python -m nexusgrid`."""

from nexusgrid.cli import app

if __name__ == "__main__":
    app(prog_name="nexusgrid")
