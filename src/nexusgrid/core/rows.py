"""The rows of an observation's tables. As Pydantic models, a step's hundreds would cost more than its physics."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, get_args

import msgspec
from msgspec.structs import asdict
from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema


class Row(msgspec.Struct, frozen=True, gc=False):
    """A typed record that Pydantic can validate, dump and describe. It is frozen, so observations may share it."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        as_dict, reference = _as_dict(cls, handler), f"{cls.__module__}.{cls.__qualname__}"
        return _made_from(as_dict, cls, lambda values: cls(**values), _dumped_as(as_dict, asdict), reference)


RowT = TypeVar("RowT", bound=Row)


class Table(tuple[RowT, ...]):
    """Rows that stand in one observation after another. They dump as a list, and are encoded only once."""

    @cached_property
    def encoded(self) -> msgspec.Raw:
        return msgspec.Raw(msgspec.json.encode(self))

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        (row,) = get_args(source)
        dump = _dumped_as(core_schema.list_schema(_as_dict(row, handler)), lambda rows: list(map(asdict, rows)))
        return _made_from(core_schema.list_schema(handler.generate_schema(row)), cls, cls, dump)


def _as_dict(row: type[Row], handler: GetCoreSchemaHandler) -> CoreSchema:
    fields = {
        field.name: core_schema.typed_dict_field(handler.generate_schema(field.type), required=field.required)
        for field in msgspec.structs.fields(row)
    }
    return core_schema.typed_dict_schema(fields, cls=row)


def _dumped_as(plain: CoreSchema, to_plain: Callable[[Any], Any]) -> core_schema.SerSchema:
    """It wraps Pydantic's own dump, so that `include`, `exclude` and the like work inside a row."""
    return core_schema.wrap_serializer_function_ser_schema(lambda value, dump: dump(to_plain(value)), schema=plain)


def _made_from(
    plain: CoreSchema, kind: type, make: Callable[[Any], Any], dump: core_schema.SerSchema, reference: str | None = None
) -> CoreSchema:
    """The schema of a type that looks like `plain` from outside. One that is made already passes unchecked."""
    made = core_schema.no_info_after_validator_function(make, plain)
    either = core_schema.union_schema([core_schema.is_instance_schema(kind), made], mode="left_to_right")
    return core_schema.json_or_python_schema(made, either, ref=reference, serialization=dump)
