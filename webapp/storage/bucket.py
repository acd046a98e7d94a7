"""Files in an S3 bucket. They are read by ranges, where django-storages would fetch each whole."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage
from storages.utils import safe_join
from urllib3.exceptions import HTTPError

from webapp.storage.errors import StorageUnavailable

# A request asks for twice as much as the one before, for as long as reading goes straight on.
_FIRST_BYTES, _MOST_BYTES = 128 * 1024, 4 * 1024**2
_BODY_TRIES = 3
_WRITE_CHECK = ".write-check"
# Writes cost money, and health checks come every few seconds.
_WRITE_CHECK_SECONDS = 60


@contextmanager
def _reaching_the_bucket() -> Iterator[None]:
    """Wrong keys or a wrong bucket also count as an outage, since no file is at fault."""
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError, HTTPError) as error:
        raise StorageUnavailable from error


class _RangeReader(io.RawIOBase):
    def __init__(self, client: Any, bucket: str, key: str) -> None:
        self._client, self._bucket, self._key = client, bucket, key
        self._position = self._block_start = self.size = 0
        self._block = memoryview(b"")
        # Not a HEAD, whose 404 is the same for a missing bucket as for a missing file.
        self._fetch(_FIRST_BYTES)

    def _fetch(self, count: int) -> None:
        start = self._position
        for tries_left in reversed(range(_BODY_TRIES)):
            with _reaching_the_bucket():
                try:
                    answer = self._client.get_object(
                        Bucket=self._bucket,
                        Key=self._key,
                        Range=f"bytes={start}-{start + count - 1}",
                    )
                except ClientError as error:
                    code = error.response["Error"]["Code"]
                    if code == "NoSuchKey":
                        raise FileNotFoundError(self._key) from error
                    # An empty object has no range to give.
                    if code == "InvalidRange" and not self.size:
                        return
                    raise
                # botocore tries a request again, but not a body that breaks off.
                with suppress(*([BotoCoreError, HTTPError] if tries_left else [])):
                    return self._keep(start, answer)

    def _keep(self, start: int, answer: dict[str, Any]) -> None:
        block = answer["Body"].read()
        whole = f"bytes 0-{len(block) - 1}/{len(block)}"
        span, _, size = answer.get("ContentRange", whole).partition("/")
        if span != f"bytes {start}-{start + len(block) - 1}" or self.size not in (0, int(size)):
            raise StorageUnavailable
        self._block_start, self._block, self.size = start, memoryview(block), int(size)

    def readinto(self, buffer: Any) -> int:
        if self._position >= self.size:
            return 0
        ahead = self._position - self._block_start - len(self._block)
        if ahead >= 0 or self._position < self._block_start:
            goes_on = 0 <= ahead < _FIRST_BYTES
            self._fetch(min(2 * len(self._block), _MOST_BYTES) if goes_on else _FIRST_BYTES)
        piece = self._block[self._position - self._block_start :][: len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class BucketStorage(S3Storage):
    """Objects get no ACL, so they are as private as the bucket, and no link to one is given out."""

    file_overwrite = False
    client_config = Config(
        connect_timeout=5,
        read_timeout=30,
        retries={"mode": "standard", "total_max_attempts": 3},
        # Over HTTPS boto3 would send them as trailers, which some stores reject.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    transfer_config = TransferConfig(max_concurrency=4)
    _writable_until = 0.0

    @property
    def _client(self) -> Any:
        return self.bucket.meta.client

    def _where(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": safe_join(self.location, name)}

    def _open(self, name: str, mode: str = "rb") -> File:
        if mode != "rb":
            raise ValueError("A stored file can only be read, as bytes.")
        with _reaching_the_bucket():
            reader = _RangeReader(self._client, *self._where(name).values())
        file = File(io.BufferedReader(reader), name)
        file.size = reader.size
        return file

    @_reaching_the_bucket()
    def _save(self, name: str, content: File) -> str:
        try:
            return super()._save(name, content)
        except Exception:
            self._writable_until = 0
            raise

    @_reaching_the_bucket()
    def delete(self, name: str) -> None:
        """A bucket with versioning only hides the object behind a marker, and says so."""
        where = self._where(name)
        if not self._client.delete_object(**where).get("DeleteMarker"):
            return
        pages = self._client.get_paginator("list_object_versions")
        for page in list(pages.paginate(Bucket=self.bucket_name, Prefix=where["Key"])):
            for version in page.get("Versions", []) + page.get("DeleteMarkers", []):
                if version["Key"] == where["Key"]:
                    self._client.delete_object(**where, VersionId=version["VersionId"])

    exists = _reaching_the_bucket()(S3Storage.exists)
    listdir = _reaching_the_bucket()(S3Storage.listdir)
    size = _reaching_the_bucket()(S3Storage.size)

    @_reaching_the_bucket()
    def delete_unfinished(self, name: str) -> None:
        """The parts that a killed `save` left, which no listing shows and S3 keeps for ever."""
        where = self._where(name)
        found = self._client.list_multipart_uploads(Bucket=self.bucket_name, Prefix=where["Key"])
        for upload in found.get("Uploads", []):
            if upload["Key"] == where["Key"]:
                self._client.abort_multipart_upload(**where, UploadId=upload["UploadId"])

    @_reaching_the_bucket()
    def check(self) -> None:
        self._client.list_objects_v2(Bucket=self.bucket_name, Prefix=self.location, MaxKeys=1)
        if time.monotonic() >= self._writable_until:
            self._client.put_object(**self._where(_WRITE_CHECK), Body=b"")
            # Keys that may not delete can still store footage. Overdue deletions show that fault.
            with suppress(StorageUnavailable):
                self.delete(_WRITE_CHECK)
            self._writable_until = time.monotonic() + _WRITE_CHECK_SECONDS
