"""Files in S3-compatible storage, for machines that share no folder."""

import os
import shutil
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from earmark_analysis.errors import InputError

MOST_BYTES_IN_MEMORY = 20_000_000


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

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        """With one request, where the library makes three, since listeners wait for it."""
        client, key = self.connection.meta.client, self._normalize_name(name)
        try:
            body = client.get_object(Bucket=self.bucket_name, Key=key)["Body"]
        except client.exceptions.NoSuchKey:
            raise FileNotFoundError(name) from None
        copy = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        shutil.copyfileobj(body, copy)
        copy.seek(0)
        return File(copy, name)

    def require_access(self) -> None:
        try:
            self.connection.meta.client.head_bucket(Bucket=self.bucket_name)
        except (BotoCoreError, ClientError) as error:
            raise InputError(
                f"The bucket cannot be opened. Check EARMARK_S3_URL and its keys. {error}"
            ) from None
