"""Calling knitsim-post without the cost of starting Python again."""

import io
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

from knitsim_post.cli import main

HOSTILE_NAME = '<b>=1+1&"é"'


def post(*arguments, expect=0):
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        status = main([str(argument) for argument in arguments])
    assert status == expect, stderr.getvalue()
    return CompletedProcess(arguments, status, stdout.getvalue(), stderr.getvalue())
