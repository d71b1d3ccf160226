from gitmem.cli.main import run

run()
