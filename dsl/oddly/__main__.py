from oddly.shell.command import start

start()
