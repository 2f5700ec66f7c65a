"""The `botsa` command, killed between a Twilio turn's commit and its response."""

import os
import runpy
import signal

from adapters.twilio import Twilio

Twilio.respond = lambda *_: os.kill(os.getpid(), signal.SIGKILL)

if __name__ == "__main__":
    runpy.run_module("bot", run_name="__main__")
