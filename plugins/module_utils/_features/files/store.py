"""A file that a run keeps for later, in a folder or in S3."""

from __future__ import annotations

import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ..._aws.documents import bucket_region
from ..._aws.gateway import Gateway
from ..._model.errors import StackSetError
from ..._model.text import BUCKET_NAME
from .writing import replace_durably

_S3 = re.compile(rf"s3://(?P<bucket>{BUCKET_NAME})(?:/(?P<prefix>.*))?", re.IGNORECASE)


class Location(NamedTuple):
    text: str
    # Errors name this.
    option: str


def checked_location(location: str, option: str) -> Location:
    location = location.strip()
    if "://" in location and not _S3.fullmatch(location):
        raise StackSetError(f"{option} is {location.partition('?')[0]!r}. Give a folder, or s3://BUCKET/PREFIX.")
    return Location(location, option)


def store_at(aws: Gateway, location: Location) -> Store:
    match, option = _S3.fullmatch(location.text), location.option
    if match is None:
        return FolderStore(option, Path(location.text).expanduser())
    region = bucket_region(aws, match["bucket"])
    if region is None:
        raise StackSetError(f"{option}: there is no bucket {match['bucket']!r}. Create it, or correct the name.")
    return BucketStore(option, aws, match["bucket"], (match["prefix"] or "").strip("/"), region)


@dataclass(frozen=True)
class FolderStore:
    option: str
    folder: Path

    def label(self, name: str) -> str:
        return f"{self.option} {str(self.folder / name)!r}"

    def read(self, name: str, limit: int) -> bytes | None:
        try:
            with (self.folder / name).open("rb") as file:
                return file.read(limit)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StackSetError(f"{self.label(name)} cannot be read: {error.strerror}. Correct the folder.") from None

    def write(self, name: str, content: bytes) -> None:
        try:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            replace_durably(self.folder / name, content)
        except OSError as error:
            problem = f"{self.label(name)} cannot be written: {error.strerror}."
            raise StackSetError(f"{problem} Name a folder that can.") from None


@dataclass(frozen=True)
class BucketStore:
    option: str
    aws: Gateway
    bucket: str
    prefix: str
    region: str

    def label(self, name: str) -> str:
        return f"{self.option} 's3://{self.bucket}/{self._key(name)}'"

    def read(self, name: str, limit: int) -> bytes | None:
        request = {"Bucket": self.bucket, "Key": self._key(name)}
        try:
            reply = self.aws.call("s3", "GetObject", request, region=self.region)
        except StackSetError as error:
            if error.code == "NoSuchKey":
                return None
            # S3 tells only a caller who may list the bucket that a key is missing.
            cure = " Allow s3:GetObject on it, and s3:ListBucket on its bucket." if error.denied else ""
            raise error.reworded(f"{self.label(name)} cannot be read. {error.message}{cure}") from None
        with closing(reply["Body"]) as body:
            return self.aws.read(body, limit)

    def write(self, name: str, content: bytes) -> None:
        request = {"Bucket": self.bucket, "Key": self._key(name), "Body": content}
        try:
            self.aws.call("s3", "PutObject", request, region=self.region)
        except StackSetError as error:
            raise error.reworded(f"{self.label(name)} cannot be written. {error.message}") from None

    def _key(self, name: str) -> str:
        return f"{self.prefix}/{name}".lstrip("/")


Store: TypeAlias = "FolderStore | BucketStore"
