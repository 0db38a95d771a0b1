from ninehole_server.cli import main

main()
