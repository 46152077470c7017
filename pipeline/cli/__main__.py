from gamesweep.pipeline.cli.main import main

main()
