"""Starts a pvserver of 3 ranks, and runs the command of a client that connects to it."""

import subprocess
import sys

server_command = ["timeout", "240", "mpirun", "-np", "3", "pvserver"]
with subprocess.Popen(server_command, stdout=subprocess.PIPE, text=True) as server:
    next(line for line in server.stdout if "Accepting connection" in line)
    client = subprocess.run([*sys.argv[1:], "--url=cs://localhost:11111"])
    if client.returncode != 0:
        server.terminate()
sys.exit(client.returncode or server.returncode)
