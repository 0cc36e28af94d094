from geomatch.cli.main import run

run()
