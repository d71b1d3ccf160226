"""What hooks and searches need of `typing` at run time, without the time that it takes to load.

A module that uses these has postponed annotations.
"""

from __future__ import annotations

__all__ = ["Generic", "NamedTuple", "TypeVar", "cast"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Generic, NamedTuple, TypeVar, cast
else:

    class Generic:
        __class_getitem__ = classmethod(lambda cls, _: cls)

    class _MakesNamedTuples(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            from collections import namedtuple

            fields = body["__annotations__"]
            defaults = [body.pop(field) for field in fields if field in body]
            made = namedtuple(name, fields, defaults=defaults, module=body["__module__"])
            for key, value in body.items():
                setattr(made, key, value)
            return made

    class NamedTuple(metaclass=_MakesNamedTuples):
        pass

    def TypeVar(name, **_):
        return object

    def cast(_, value):
        return value
