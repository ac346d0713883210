"""Runs a command where only loopback exists, since ParaView's servers listen on all addresses.

unshare --map-root-user --net python3 private_network.py COMMAND...
"""

import fcntl
import os
import socket
import struct
import sys

SET_FLAGS, UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
os.execvp(sys.argv[1], sys.argv[1:])
