"""The model file: arrays and JSON in one safetensors file. It knows nothing about models."""

from manyview.store.file import FORMAT_VERSION, read, write
from manyview.store.tree import record

__all__ = ["FORMAT_VERSION", "read", "record", "write"]
