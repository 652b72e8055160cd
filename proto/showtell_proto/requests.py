"""A request is resent until its reply arrives, so whoever takes one must expect it again."""

from typing import Annotated
from uuid import uuid4

from pydantic import Field, StringConstraints

from showtell_proto.base import Message

Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


def new_id() -> str:
    return uuid4().hex


class Request(Message):
    id: Id = Field(default_factory=new_id)
    sender: Id
    """The process that waits for the reply."""


class Reply(Message):
    id: Id
    """The request's id."""
    to: Id
    """The request's sender."""
