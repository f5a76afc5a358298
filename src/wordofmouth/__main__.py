from wordofmouth.cli import main

main(prog_name="wom")
