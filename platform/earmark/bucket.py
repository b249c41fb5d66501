"""Files in S3-compatible storage, for machines that share no folder."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.config import Config
from django.core.files import File
from storages.backends.s3 import S3Storage

from earmark_analysis.errors import InputError
from earmark_experiments.apps.studies.chunks import CHUNK_BYTES
from earmark_experiments.apps.studies.storage import StorageOutageError

MOST_BYTES_IN_MEMORY = 20_000_000
_UNREACHABLE = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
)


@contextmanager
def noticing_outages() -> Iterator[None]:
    """Tells a fault that may pass by itself from a refusal, such as of a wrong key."""
    try:
        yield
    except _UNREACHABLE as error:
        raise StorageOutageError(str(error)) from error
    except exceptions.ClientError as error:
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        if status >= 500 or status in (408, 429):
            raise StorageOutageError(str(error)) from error
        raise


class Bucket(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: str) -> None:
        # The keys are given. A cloud machine's own identity is never asked for.
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        client = Config(
            s3={"addressing_style": "path"},
            # Short, since a download holds one of the server's few threads.
            connect_timeout=3,
            read_timeout=15,
            retries={"mode": "standard", "total_max_attempts": 2},
            # Many stores other than Amazon's refuse its newer checksums.
            request_checksum_calculation="when_required",
        )
        super().__init__(
            **options,
            security_token=None,
            session_profile=None,
            file_overwrite=False,
            client_config=client,
            transfer_config=TransferConfig(use_threads=False),
        )

    _save = noticing_outages()(S3Storage._save)
    delete = noticing_outages()(S3Storage.delete)
    exists = noticing_outages()(S3Storage.exists)
    listdir = noticing_outages()(S3Storage.listdir)
    size = noticing_outages()(S3Storage.size)

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        """With one request, where the library makes three."""
        copy = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        for chunk in self.chunks(name):
            copy.write(chunk)
        copy.seek(0)
        return File(copy, name)

    def chunks(self, name: str, start: int = 0) -> Iterator[bytes]:
        """The file from `start` on, as it arrives."""
        client, key = self.connection.meta.client, self._normalize_name(name)
        span = {"Range": f"bytes={start}-"} if start else {}
        with noticing_outages():
            try:
                body = client.get_object(Bucket=self.bucket_name, Key=key, **span)["Body"]
            except client.exceptions.NoSuchKey:
                raise FileNotFoundError(name) from None
            with closing(body):
                yield from body.iter_chunks(CHUNK_BYTES)

    def duplicate(self, name: str, new_name: str) -> None:
        """Within the bucket, so that its bytes do not travel."""
        client, key = self.connection.meta.client, self._normalize_name(new_name)
        source = {"Bucket": self.bucket_name, "Key": self._normalize_name(name)}
        with noticing_outages():
            try:
                client.copy_object(Bucket=self.bucket_name, Key=key, CopySource=source)
            except client.exceptions.NoSuchKey:
                raise FileNotFoundError(name) from None

    def require_access(self) -> None:
        try:
            self.connection.meta.client.head_bucket(Bucket=self.bucket_name)
        except (exceptions.BotoCoreError, exceptions.ClientError) as error:
            raise InputError(
                f"The bucket cannot be opened. Check EARMARK_S3_URL and its keys. {error}"
            ) from None
