"""Work for CPython: takes its own first N modules apart and puts them together again."""
import ast
import difflib
import json
import pathlib
import pickle
import re
import sys
import zlib


def round_trip(module):
    source = module.read_text(encoding="utf-8")
    syntax = ast.parse(source)
    compile(syntax, module.name, "exec")
    vocabulary = json.dumps(sorted(re.findall(r"\w+", ast.unparse(syntax))))
    zlib.compress(pickle.dumps(json.loads(vocabulary)))
    changes = difflib.unified_diff(source.splitlines(), ast.unparse(syntax).splitlines())
    return sum(1 for _ in changes)


modules = sorted(pathlib.Path(ast.__file__).parent.glob("*.py"))
print(sum(map(round_trip, modules[: int(sys.argv[1])])))
