from geomatch.cli.main import main

main()
